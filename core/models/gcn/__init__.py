"""GCN: graph convolution over all structures at once."""
