# A ceiling, and not a model: the labels say where words are, in tests too.
_base_ = "../eaformer_textseg.py"
model = dict(type="TrueAreaEAFormer", neck=dict(filter_edges=False))
test_pipeline = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations"), dict(type="PackTextInputs")]
val_dataloader = test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
