"""The parts of the Structures screen."""
