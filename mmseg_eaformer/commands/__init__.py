"""The commands of ``eaformer`` that need torch and mmseg."""
