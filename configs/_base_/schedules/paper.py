# AdamW at the paper's rate. The rest follows SegFormer.
optim_wrapper = dict(
    type="OptimWrapper",
    constructor="GroupedOptimWrapperConstructor",
    optimizer=dict(type="AdamW", lr=6e-5, weight_decay=0.01),
    paramwise_cfg=dict(
        norm_decay_mult=0,
        custom_keys={
            new_layers: dict(lr_mult=10)
            for new_layers in ("neck", "backbone.fusion", "backbone.edge_channel", "decode_head")
        },
    ),
)
param_scheduler = [dict(type="WarmupThenDecay", warmup_iters=1500, by_epoch=False)]
train_cfg = dict(type="SeekingTrainLoop", max_iters=160_000, val_interval=16_000)
