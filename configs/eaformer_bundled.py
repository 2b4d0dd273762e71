# The bundled model's stroke network: generated scenes, pages with masks, and photos with model-labelled
# strokes. tools/train_bundled.sh runs this, and docs/model-card.md says what EAFORMER_DATA holds.
_base_ = ["_base_/models/eaformer_bundled.py", "_base_/datasets/testing.py", "_base_/runtime.py"]
root = "{{$EAFORMER_DATA:data}}"
load_from = "eaformer://small.safetensors"  # None starts from ImageNet, and needs several times the steps

load = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
cores = dict(type="AddWordCores")
pack = dict(type="PackTextHints")
crop = dict(type="RandomScaledCrop", crop_size=(256, 256))
# Scaling blurs. A model that never sees sharp strokes with their own labels draws them too thin.
often_unscaled = dict(type="RandomChoice", prob=[0.4, 0.6])
unscaled_crop = dict(crop, scale_range=(1, 1), text_share=0.7)
page_crop = dict(unscaled_crop, crop_size=(384, 384), text_share=0.5)
photo_crop = dict(crop, max_turn=25, max_stretch=1.35, sideways_prob=0.07, by_word=True, text_share=0.6)
photo_look = dict(type="RandomLook", invert_prob=0.15, max_blur=1.6, max_boost=1.8)
folder = dict(type="TextFolderDataset", cache_megabytes=800)

generated = dict(
    type="SyntheticTextDataset",
    length=2_000_000,
    seed=17,
    backgrounds=root + "/mined/backgrounds",
    drawings=root + "/drawings",
    fonts=["system", root + "/fonts"],
    pipeline=[pack],
)
pages = dict(
    folder,
    data_root=root + "/pages",
    pipeline=[
        *load,
        # Two crops, so that some hold only what shows through.
        dict(
            often_unscaled,
            transforms=[page_crop, dict(page_crop, scale_range=(0.35, 1.8), max_turn=10, max_stretch=1.3)],
        ),
        dict(type="RandomShowThrough", prob=0.5),
        dict(unscaled_crop, text_share=0.3),
        dict(type="RandomLook", invert_prob=0.05, max_boost=3.0),
        pack,
    ],
)
drawn = dict(
    folder,
    data_root=root + "/drawn",
    pipeline=[
        *load,
        dict(often_unscaled, transforms=[unscaled_crop, dict(unscaled_crop, scale_range=(0.4, 1.3))]),
        dict(type="RandomLook", invert_prob=0.25, max_blur=0.7),
        pack,
    ],
)
signs = dict(
    folder,
    data_root=root + "/signs",
    drawn_masks=root + "/strokes/signs",
    pipeline=[*load, cores, dict(photo_crop, scale_range=(0.22, 1.4)), photo_look, pack],
)
hindi = dict(signs, data_root=root + "/hindi", drawn_masks=root + "/strokes/hindi")
icdar15 = dict(
    folder,
    data_root=root + "/icdar15",
    drawn_masks=root + "/strokes/icdar15",
    pipeline=[*load, cores, dict(photo_crop, scale_range=(0.45, 1.6)), photo_look, pack],
)
streets = dict(  # many of its polygons are whole lines, so it teaches no cores
    folder,
    data_root=root + "/streets",
    drawn_masks=root + "/strokes/streets",
    pipeline=[*load, dict(photo_crop, scale_range=(0.2, 1.4)), photo_look, pack],
)
objects = dict(
    folder,
    data_root=root + "/objects",
    drawn_masks=root + "/strokes/objects",
    pipeline=[*load, dict(photo_crop, scale_range=(0.6, 2.2), text_share=0.9), photo_look, pack],
)
textless = dict(
    folder,
    data_root=root + "/textless",
    pipeline=[*load, dict(photo_crop, scale_range=(0.6, 1.8)), photo_look, pack],
)
mined = dict(  # crops round the errors of the weights that the run starts from
    folder,
    data_root=root + "/mined",
    drawn_masks=root + "/strokes/mined",
    pipeline=[*load, dict(photo_crop, scale_range=(0.76, 1.3), text_share=0), photo_look, pack],
)
train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    sampler=dict(type="MixingSampler", shares=[50, 14, 4, 5, 3.5, 4.5, 7, 6.5, 1, 4.5]),
    dataset=dict(
        type="ConcatDataset",
        datasets=[generated, pages, drawn, signs, hindi, icdar15, streets, objects, textless, mined],
    ),
)
val_dataloader = test_dataloader = dict(
    dataset=dict(type="TextFolderDataset", data_root=root + "/pages", split="val")
)

optim_wrapper = dict(
    type="OptimWrapper",
    constructor="GroupedOptimWrapperConstructor",
    optimizer=dict(type="Soap", lr=1e-3, weight_decay=0.02),
    paramwise_cfg=dict(
        norm_decay_mult=0, bias_decay_mult=0, custom_keys={"body.encoder": dict(lr_mult=0.35)}
    ),
    clip_grad=dict(max_norm=2.0, foreach=True),
)
param_scheduler = [dict(type="WarmupThenDecay", warmup_iters=40, by_epoch=False)]
train_cfg = dict(type="SeekingTrainLoop", max_iters=8500, val_interval=8500)
efficient_conv_bn_eval = ["neck.detector.body.encoder"]
randomness = dict(seed=17)
default_hooks = dict(checkpoint=dict(type="SafeCheckpointHook", interval=250, max_keep_ckpts=2))
