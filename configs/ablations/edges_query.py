# Attention one way: the edges ask, the features answer.
_base_ = "../eaformer_textseg.py"
model = dict(backbone=dict(fusion_queries="edges"))
