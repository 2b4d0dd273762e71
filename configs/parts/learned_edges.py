# Learned edges in place of Canny's, taught by the outlines of the masks.
_base_ = "../eaformer_textseg.py"
model = dict(
    neck=dict(edge_operator=dict(type="LearnedEdges")), loss_edges=dict(loss_weight=0.5, dice_weight=1.0)
)
