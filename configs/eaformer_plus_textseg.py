# The best combination in docs/ablations.md: the pretrained detector with its features, and refinement.
_base_ = "ablations/pretrained_features.py"
