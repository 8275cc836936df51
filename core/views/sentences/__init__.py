"""The sentences that screens and reports say, and the glossary."""
