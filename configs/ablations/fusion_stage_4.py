# Cross-attention after a later stage than the first.
_base_ = "../eaformer_textseg.py"
model = dict(backbone=dict(fusion_stage=4))
