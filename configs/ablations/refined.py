# Both parts, and our refinement at full resolution.
_base_ = "../eaformer_textseg.py"
model = dict(decode_head=dict(refine=True))
