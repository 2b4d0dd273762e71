_base_ = "eaformer_textseg.py"
data = dict(type="BTSDataset", data_root="{{$EAFORMER_DATA:data/bts}}")
train_dataloader = val_dataloader = test_dataloader = dict(dataset=data)
