# The bundled weights, tuned on TextSeg on one card. Nothing is downloaded.
_base_ = [
    "_base_/models/eaformer_bundled.py",
    "_base_/datasets/textseg.py",
    "_base_/schedules/small.py",
    "_base_/runtime.py",
]
load_from = "eaformer://small.safetensors"
model = dict(
    data_preprocessor=dict(size=(512, 512)),
    neck=dict(detector=dict(body=dict(encoder=dict(init_cfg=None)))),
    train_cfg=dict(tune_judge=True),
)
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    # Predictor runs coarse passes too, so the model must keep seeing small text.
    dict(type="RandomScaledCrop", crop_size=(512, 512), scale_range=(0.25, 2.0), max_turn=10),
    dict(type="RandomLook"),
    dict(type="PackTextInputs"),
]
train_dataloader = dict(batch_size=8, dataset=dict(pipeline=train_pipeline))
optim_wrapper = dict(optimizer=dict(lr=2e-4))
train_cfg = dict(max_iters=20_000, val_interval=2000)
default_hooks = dict(
    checkpoint=dict(type="SafeCheckpointHook", interval=2000, max_keep_ckpts=3, save_best="fgIoU")
)
