"""The Inference page: chat, one sample, and a dataset."""
