# Changes that shrink a study of the paper's model to one core: `tools/ablate.py --changes` lays them over
# each config. B0 is trained from scratch on generated scenes. EAFORMER_DATA holds backgrounds/ and drawings/.
root = "{{$EAFORMER_DATA:data}}"
model = dict(
    data_preprocessor=dict(size=(192, 192)),
    neck=dict(detector=dict(base_channels=16)),
    backbone=dict(arch="b0", drop_path_rate=0, init_cfg=None),
    decode_head=dict(
        in_channels=[32, 64, 160, 256],
        channels=128,
        norm_cfg=dict(type="BN"),
        loss_decode=dict(type="TextLoss", dice_weight=0.5),  # with cross-entropy alone, masks start out empty
    ),
    test_cfg=dict(crop_size=(192, 192), stride=(160, 160)),  # attention has seen no larger picture
)
train_dataloader = dict(
    batch_size=4,
    num_workers=0,
    persistent_workers=False,
    dataset=dict(
        _delete_=True,
        type="SyntheticTextDataset",
        length=1_000_000,
        size=(192, 192),
        backgrounds=root + "/backgrounds",
        drawings=root + "/drawings",
        pipeline=[dict(type="PackTextInputs")],
    ),
)
# Every layer is new, so all learn at one rate.
optim_wrapper = dict(
    optimizer=dict(lr=1e-3),
    paramwise_cfg=dict(_delete_=True, norm_decay_mult=0),
    clip_grad=dict(max_norm=2.0),
)
param_scheduler = [dict(type="WarmupThenDecay", warmup_iters=100, by_epoch=False)]
train_cfg = dict(max_iters=3000)
val_cfg = val_dataloader = val_evaluator = None
default_hooks = dict(checkpoint=dict(interval=500, max_keep_ckpts=1))
