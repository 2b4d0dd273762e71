# The small model on generated text, in a few minutes, with nothing to download.
_base_ = "eaformer_folder.py"
model = dict(neck=dict(detector=dict(body=dict(init_cfg=None))))
train_dataloader = dict(
    dataset=dict(
        _delete_=True, type="SyntheticTextDataset", length=100_000, pipeline=[dict(type="PackTextInputs")]
    )
)
val_dataloader = test_dataloader = dict(
    dataset=dict(type="SavedSyntheticTextDataset", data_root="{{$EAFORMER_DATA:work_dirs/synthetic_data}}")
)
train_cfg = dict(max_iters=800, val_interval=400)
