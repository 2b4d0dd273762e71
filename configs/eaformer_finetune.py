# The bundled weights, tuned on your own pictures. `eaformer train` runs this.
_base_ = [
    "_base_/models/eaformer_bundled.py",
    "_base_/datasets/folder.py",
    "_base_/schedules/small.py",
    "_base_/runtime.py",
]
load_from = "eaformer://small.safetensors"
model = dict(
    neck=dict(detector=dict(body=dict(encoder=dict(init_cfg=None)))), train_cfg=dict(tune_judge=True)
)
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    # Predictor runs coarse passes too, so the model must keep seeing small text.
    dict(type="RandomScaledCrop", crop_size=(256, 256), scale_range=(0.3, 1.5), max_turn=10),
    dict(type="RandomLook", invert_prob=0),
    dict(type="PackTextInputs"),
]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
optim_wrapper = dict(optimizer=dict(lr=1e-4))
train_cfg = dict(max_iters=1200, val_interval=240)
val_cfg = dict(type="PredictorValLoop")
default_hooks = dict(checkpoint=dict(type="SafeCheckpointHook", interval=100, max_keep_ckpts=2))
custom_hooks = [dict(type="BestWeightsHook")]
