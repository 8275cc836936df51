"""Many runs together: plans, variants, summaries and comparisons."""
