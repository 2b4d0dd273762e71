# Changes that shrink a study of the paper's model to one core: `tools/ablate.py --changes` lays them over
# each config. B0 is trained on generated scenes. EAFORMER_DATA holds backgrounds/ and drawings/.
root = "{{$EAFORMER_DATA:data}}"
side = 160
model = dict(
    data_preprocessor=dict(size=(side, side)),
    neck=dict(detector=dict(base_channels=16)),
    # The window keeps attention to the size that it was trained at.
    backbone=dict(arch="b0", window=side, drop_path_rate=0, init_cfg=None),
    decode_head=dict(
        in_channels=[32, 64, 160, 256],
        channels=128,
        norm_cfg=dict(type="BN"),
        loss_decode=dict(type="TextLoss", dice_weight=0.5),  # with cross-entropy alone, masks start out empty
    ),
    test_cfg=dict(mode="whole", precision="auto"),
)
train_dataloader = dict(
    batch_size=4,
    num_workers=0,
    persistent_workers=False,
    dataset=dict(
        _delete_=True,
        type="SyntheticTextDataset",
        length=1_000_000,
        size=(side, side),
        backgrounds=root + "/backgrounds",
        drawings=root + "/drawings",
        pipeline=[dict(type="PackTextInputs")],
    ),
)
# No layer has had a long training, so all learn at one rate.
optim_wrapper = dict(
    optimizer=dict(lr=1e-3),
    paramwise_cfg=dict(_delete_=True, norm_decay_mult=0),
    clip_grad=dict(max_norm=2.0),
)
param_scheduler = [dict(type="WarmupThenDecay", warmup_iters=50, by_epoch=False)]
train_cfg = dict(max_iters=1200)
val_cfg = val_dataloader = val_evaluator = None
test_dataloader = dict(num_workers=0)
default_hooks = dict(checkpoint=dict(interval=600, max_keep_ckpts=1))
