_base_ = "eaformer_textseg.py"
data = dict(type="HierTextDataset", data_root="{{$EAFORMER_DATA:data/hiertext}}")
train_dataloader = val_dataloader = test_dataloader = dict(dataset=data)
