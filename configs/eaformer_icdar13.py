_base_ = "eaformer_textseg.py"
data = dict(type="ICDAR13Dataset", data_root="{{$EAFORMER_DATA:data/icdar13}}")
train_dataloader = dict(dataset=data)
val_dataloader = test_dataloader = dict(dataset=dict(**data, split="test"))  # its only held-out split
default_hooks = dict(checkpoint=dict(save_best=None))  # that would choose by the test pictures
