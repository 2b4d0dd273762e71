# The decay ends with the run, so train_cfg.max_iters alone sets its length.
optim_wrapper = dict(
    type="OptimWrapper",
    constructor="GroupedOptimWrapperConstructor",
    optimizer=dict(type="AdamW", lr=1e-3, weight_decay=0.02),
    paramwise_cfg=dict(
        norm_decay_mult=0, bias_decay_mult=0, custom_keys={"detector.body": dict(lr_mult=0.5)}
    ),
    clip_grad=dict(max_norm=2.0, foreach=True),
)
param_scheduler = [dict(type="WarmupThenDecay", warmup_iters=100, by_epoch=False)]
train_cfg = dict(type="SeekingTrainLoop", max_iters=2000, val_interval=1000)
