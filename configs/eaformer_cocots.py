_base_ = "eaformer_textseg.py"
data = dict(type="COCOTSDataset", data_root="{{$EAFORMER_DATA:data/cocots}}")
train_dataloader = dict(dataset=data)
val_dataloader = test_dataloader = dict(dataset=dict(**data, split="val"))  # its only held-out split
default_hooks = dict(checkpoint=dict(save_best=None))  # that would choose by the test pictures
