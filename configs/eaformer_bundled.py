# The first round of the bundled weights: generated text, pages with masks, and photos with polygons.
# docs/model-card.md says what EAFORMER_DATA holds, and how the later rounds follow.
_base_ = "eaformer_folder.py"
root = "{{$EAFORMER_DATA:data}}"
load = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
pack = dict(type="PackTextInputs")
generated = dict(
    type="SyntheticTextDataset", length=2_000_000, backgrounds=root + "/backgrounds", pipeline=[pack]
)
pages = dict(
    type="TextFolderDataset",
    data_root=root + "/documents",
    cache_megabytes=500,
    pipeline=[
        *load,
        dict(type="RandomScaledCrop", crop_size=(256, 256), scale_range=(0.35, 1.5), max_turn=10),
        dict(type="RandomShowThrough"),
        dict(type="RandomLook", invert_prob=0.05),
        pack,
    ],
)
photos = dict(
    type="TextFolderDataset",
    data_root=root + "/scene-boxes",
    cache_megabytes=2500,
    pipeline=[
        *load,
        dict(type="RandomScaledCrop", crop_size=(256, 256), scale_range=(0.25, 1.3), max_turn=15),
        dict(type="RandomLook", invert_prob=0.1),
        pack,
    ],
)
train_dataloader = dict(
    sampler=dict(shares=[0.7, 0.1, 0.2]),
    dataset=dict(_delete_=True, type="ConcatDataset", datasets=[generated, pages, photos]),
)
val_dataloader = test_dataloader = dict(dataset=dict(data_root=root + "/documents"))
train_cfg = dict(max_iters=5000, val_interval=5000)
model = dict(test_cfg=dict(every_scale=True))  # lets Predictor choose scales
