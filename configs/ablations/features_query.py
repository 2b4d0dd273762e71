# Attention one way: the features ask, the edges answer.
_base_ = "../eaformer_textseg.py"
model = dict(backbone=dict(fusion_queries="features"))
