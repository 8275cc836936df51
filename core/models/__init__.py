"""The models. Each has its network, its training, its reasons and its views."""
