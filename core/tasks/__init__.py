"""What models are asked to do: splits, metrics, baselines, blends, words and views."""
