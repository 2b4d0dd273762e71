_base_ = "eaformer_textseg.py"
data = dict(type="MLTSDataset", data_root="{{$EAFORMER_DATA:data/mlts}}")
train_dataloader = dict(dataset=data)
val_dataloader = test_dataloader = dict(dataset=dict(**data, split="val"))  # its only held-out split
