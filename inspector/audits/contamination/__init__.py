"""The option-order test of Ni et al. (arXiv 2409.01790): was this benchmark trained on?"""
