# Text edges enter as a fourth channel, with no cross-attention.
_base_ = "../eaformer_textseg.py"
model = dict(backbone=dict(fusion_stage=None, edge_channel=True))
