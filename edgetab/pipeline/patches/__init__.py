"""Hand-written corrections, each for something that a network was not trained on.

Delete one when the networks do as well without it. FastTab's own are in `networks/fasttab/patches.py`.
"""
