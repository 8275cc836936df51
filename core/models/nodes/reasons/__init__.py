"""Why a node gets its answer."""
