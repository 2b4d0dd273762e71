# The weight of the area loss, in place of 1.
_base_ = "../eaformer_textseg.py"
model = dict(loss_area=dict(loss_weight=0.5))
