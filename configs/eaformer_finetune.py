# The bundled weights, tuned on your own pictures. `eaformer train` runs this.
_base_ = "eaformer_folder.py"
load_from = "eaformer://small.safetensors"
model = dict(
    neck=dict(detector=dict(body=dict(init_cfg=None, norm_eval=True))),
    test_cfg=dict(every_scale=True),
)
# Predictor runs coarse passes too, so the model must keep seeing small text.
_base_.train_dataloader.dataset.pipeline[2].scale_range = (0.3, 1.5)
_base_.train_dataloader.dataset.pipeline.pop(3)  # show-through is for pages alone
optim_wrapper = dict(optimizer=dict(lr=3e-4))
train_cfg = dict(max_iters=1500, val_interval=300)
val_cfg = dict(type="PredictorValLoop")
default_hooks = dict(checkpoint=dict(interval=100, max_keep_ckpts=2))
custom_hooks = [dict(type="BestWeightsHook")]
