"""Link prediction along structures, from degree-weighted path counts."""
