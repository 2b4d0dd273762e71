"""The segmentor, which runs the neck before the backbone and adds the area loss."""

from typing import Any

import torch
import torch.nn.functional as F
from mmengine.config import ConfigDict
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder, SegDataPreProcessor
from mmseg.registry import MODELS
from mmseg.utils import OptSampleList, SampleList, add_prefix
from torch import Tensor

from eaformer.errors import InputError
from eaformer.labels.masks import IGNORE

from .backbone import STRIDES
from .canny import CannyEdges, Sizes, opencv_canny
from .features import GuidedFeatures
from .layers import lay_channels_last, resize
from .learned_edges import outline_labels
from .neck import EdgeGuidedBackbone, Guidance
from .packed_edges import packed_edges
from .pixels import ReadsPixels
from .precision import precision_context
from .stroke_encoder import GatedStrokeEncoder
from .supervision import AreaTargets


def _unpadded_sizes(inputs: Tensor, metas: list[dict]) -> Sizes:
    """mmseg pads on the right and below, and records it under one name in training and another in tests."""
    paddings = [meta.get("img_padding_size", meta.get("padding_size", (0, 0, 0, 0))) for meta in metas]
    return [(inputs.shape[2] - bottom, inputs.shape[3] - right) for _, right, _, bottom in paddings]


def _pad_to_stride(x: Tensor, value: float = 0) -> Tensor:
    """On other sizes, enlarging the feature maps would shift the mask by up to three pixels."""
    below, right = (-side % STRIDES[-1] for side in x.shape[-2:])
    return F.pad(x, (0, right, 0, below), value=value) if below or right else x


def _edges_in(metas: list[dict]) -> Tensor | None:
    return torch.stack([meta["edges"] for meta in metas]) if "edges" in metas[0] else None


def _window_starts(length: int, window: int, stride: int) -> list[int]:
    last = max(length - window, 0)
    return [*range(0, last, stride), last]


@MODELS.register_module()
class EAFormer(EncoderDecoder):
    """``EncoderDecoder`` with ``loss = CE(mask) + lambda * CE(area)``.

    Args:
        loss_area: Config of the area loss, whose ``loss_weight`` is the paper's lambda.
        share_detector: Append the detector's feature maps to the backbone's, for the decoder.
        loss_edges: Config of a loss between the edges and the masks' outlines, for a learned operator.
        **parts: ``EncoderDecoder``'s arguments. ``train_cfg`` and ``test_cfg`` also take ``precision``:
            ``'fp32'``, ``'bf16'``, or ``'auto'`` for the faster of them on this hardware. With
            ``train_cfg.tune_judge``, the head of the neck's judge learns from the training crops too.
    """

    def __init__(
        self,
        loss_area: dict | None = None,
        share_detector: bool = False,
        loss_edges: dict | None = None,
        **parts: Any,
    ) -> None:
        super().__init__(**parts)
        self.train_cfg: ConfigDict = ConfigDict({"precision": "auto", **(self.train_cfg or {})})
        self.test_cfg: ConfigDict = ConfigDict(
            {"mode": "whole", "precision": "fp32", **(self.test_cfg or {})}
        )
        self.loss_area = MODELS.build({"type": "mmseg.TextLoss", **(loss_area or {})})
        self.loss_edges = (
            None if loss_edges is None else MODELS.build({"type": "mmseg.TextLoss", **loss_edges})
        )
        self.share_detector = share_detector
        self.area_targets = AreaTargets()
        if self.with_neck and getattr(self.neck, "judge", None) is not None:
            self.neck.judge.requires_grad_(self.train_cfg.get("tune_judge", False))
        for part in self.modules():
            if isinstance(part, ReadsPixels):
                part.original_pixels = self.original_pixels
        lay_channels_last(self)

    def _load_from_state_dict(self, state: dict, prefix: str, *rest: Any) -> None:
        """mmengine would only warn that nothing fits, and train from random weights."""
        if f"{prefix}backbone.gates.weight" in state and not isinstance(self.backbone, GatedStrokeEncoder):
            raise InputError(
                "These weights are the bundled model's, and this config builds another. "
                "Base it on configs/eaformer_finetune.py, or take out load_from."
            )
        super()._load_from_state_dict(state, prefix, *rest)

    @property
    def takes_rgb(self) -> bool:
        """Whether the data preprocessor turns mmseg's BGR pictures round, on either stack."""
        names = "channel_conversion", "_channel_conversion"
        return any(getattr(self.data_preprocessor, name, False) for name in names)

    def original_pixels(self, inputs: Tensor) -> Tensor:
        """Undo the data preprocessor: Canny's thresholds mean something only on pixels from 0 to 255."""
        preprocessor = self.data_preprocessor
        if hasattr(preprocessor, "std"):
            inputs = torch.addcmul(preprocessor.mean, inputs, preprocessor.std)
        pixels = inputs.detach().round().clamp_(0, 255).to(torch.uint8)
        # The order of the channels settles ties between their gradients.
        return pixels.flip(1) if self.takes_rgb else pixels

    @property
    def _augments_batches(self) -> bool:
        """If so, the edges and areas that the pipeline derived no longer fit a training batch."""
        return getattr(self.data_preprocessor, "batch_augments", None) is not None

    def _exact_edges(
        self, inputs: Tensor, sizes: Sizes, samples: SampleList, stale: bool = False
    ) -> Tensor | None:
        """OpenCV's edges on any device, from the loader's workers if possible. ``None`` without Canny."""
        canny = getattr(self.neck, "edge_operator", None) if self.with_neck else None
        if type(canny) is not CannyEdges:
            return None
        # Another preprocessor may change the pixels in any way.
        if type(self.data_preprocessor) is SegDataPreProcessor and not stale:
            edges = packed_edges(samples, canny, sizes, inputs.shape[2:])
            if edges is not None:
                return edges
        return opencv_canny(self.original_pixels(inputs), canny.low, canny.high, sizes)

    def extract_feat(
        self,
        inputs: Tensor,
        sizes: Sizes | None = None,
        area: Tensor | None = None,
        edges: Tensor | None = None,
    ) -> GuidedFeatures:
        """``sizes`` leave out the padding.

        ``area`` holds another detector's logits, and ``edges`` those that the caller has already found.
        """
        if not self.with_neck:
            return GuidedFeatures(self.backbone(inputs), inputs, None)
        pixels = self.original_pixels(inputs) if edges is None else None
        guidance = self.neck(inputs, pixels, sizes, area, edges)
        if isinstance(self.backbone, EdgeGuidedBackbone):
            levels = self.backbone(inputs, guidance.text_edges, guidance.detector_features)
        else:
            levels = list(self.backbone(inputs))
        if self.share_detector:
            for index, shared in enumerate(guidance.detector_features):
                shared = resize(shared, levels[index].shape[2:])
                levels[index] = torch.cat([levels[index].to(shared.dtype), shared], dim=1)
        return GuidedFeatures(levels, inputs, guidance)

    def _forward(self, inputs: Tensor, data_samples: OptSampleList = None) -> Tensor:
        height, width = inputs.shape[2:]
        return self.decode_head(self.extract_feat(_pad_to_stride(inputs), [(height, width)] * len(inputs)))

    def loss(self, inputs: Tensor, data_samples: SampleList) -> dict[str, Tensor]:
        sizes = _unpadded_sizes(inputs, [sample.metainfo for sample in data_samples])
        inputs = _pad_to_stride(inputs)
        for sample in data_samples:
            sample.gt_sem_seg = PixelData(data=_pad_to_stride(sample.gt_sem_seg.data, IGNORE))
        edges = self._exact_edges(inputs, sizes, data_samples, stale=self._augments_batches)
        with precision_context(self.train_cfg.precision, inputs.device):
            features = self.extract_feat(inputs, sizes, edges=edges)
            losses = self._decode_head_forward_train(features, data_samples)
            if self.with_auxiliary_head:
                losses |= self._auxiliary_head_forward_train(features, data_samples)
        if features.guidance is not None:
            losses |= add_prefix(self._neck_losses(inputs, features.guidance, data_samples), "neck")
        return losses

    def _neck_losses(self, inputs: Tensor, guidance: Guidance, data_samples: SampleList) -> dict[str, Tensor]:
        losses = {}
        if guidance.area_logits is not None and self.neck.learns_area:
            logits = resize(guidance.area_logits, guidance.edges.shape[2:])
            labels = self.area_targets(data_samples, stale=self._augments_batches).long()
            losses["loss_area"] = self.loss_area(logits, labels, ignore_index=IGNORE)
            if self.train_cfg.get("tune_judge"):
                with precision_context(self.train_cfg.precision, inputs.device):
                    losses["loss_judge"] = self.neck.judge.loss(inputs, labels)
        if self.loss_edges is not None:
            logits = F.pad(guidance.edges.logit(eps=1e-6), (0, 0, 0, 0, 1, 0))  # the background's are zero
            labels = outline_labels(torch.stack([sample.gt_sem_seg.data for sample in data_samples]))
            losses["loss_edges"] = self.loss_edges(logits, labels[:, 0], ignore_index=IGNORE)
        return losses

    def predict(self, inputs: Tensor, data_samples: OptSampleList = None) -> SampleList:
        if data_samples is None:
            return super().predict(inputs)
        metas = [sample.metainfo for sample in data_samples]
        edges = self._exact_edges(inputs, _unpadded_sizes(inputs, metas), data_samples)
        if edges is not None:  # mmseg hands only these dicts on to the methods below
            metas = [meta | {"edges": own} for meta, own in zip(metas, edges, strict=True)]
        return self.postprocess_result(self.inference(inputs, metas), data_samples)

    def _logits(self, inputs: Tensor, sizes: Sizes, edges: Tensor | None) -> Tensor:
        padded = _pad_to_stride(inputs)
        with precision_context(self.test_cfg.precision, inputs.device):
            features = self.extract_feat(
                padded, sizes, edges=None if edges is None else _pad_to_stride(edges)
            )
            metas = [{"img_shape": padded.shape[2:]}] * len(inputs)
            logits = self.decode_head.predict(features, metas, self.test_cfg)
        return logits[:, :, : inputs.shape[2], : inputs.shape[3]].float()

    def encode_decode(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        return self._logits(inputs, _unpadded_sizes(inputs, batch_img_metas), _edges_in(batch_img_metas))

    def slide_inference(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        """mmseg's windows. Its own loop pads each result to the whole picture, which is quadratic."""
        height, width = inputs.shape[2:]
        (rows, columns), (down, across) = self.test_cfg.crop_size, self.test_cfg.stride
        if down > rows or across > columns:
            raise ValueError("test_cfg.stride is larger than test_cfg.crop_size, which would skip pixels.")
        sizes, edges = _unpadded_sizes(inputs, batch_img_metas), _edges_in(batch_img_metas)
        total = inputs.new_zeros((len(inputs), self.out_channels, height, width), dtype=torch.float32)
        count = total.new_zeros((height, width))
        for top in _window_starts(height, rows, down):
            for left in _window_starts(width, columns, across):
                window = ..., slice(top, top + rows), slice(left, left + columns)
                inside = [(min(max(h - top, 1), rows), min(max(w - left, 1), columns)) for h, w in sizes]
                total[window] += self._logits(
                    inputs[window], inside, None if edges is None else edges[window]
                )
                count[window] += 1
        return total.div_(count)

    def postprocess_result(self, seg_logits: Tensor, data_samples: OptSampleList = None) -> SampleList:
        """mmseg's result for two classes, by a comparison: on a CPU its argmax takes 0.17 s a megapixel."""
        if data_samples is None or self.out_channels != 2 or any(s.get("flip") for s in data_samples):
            return super().postprocess_result(seg_logits, data_samples)
        sizes = _unpadded_sizes(seg_logits, [sample.metainfo for sample in data_samples])
        for logits, (height, width), sample in zip(seg_logits, sizes, data_samples, strict=True):
            logits = resize(logits[None, :, :height, :width], tuple(sample.ori_shape), self.align_corners)[0]
            sample.seg_logits = PixelData(data=logits)
            sample.pred_sem_seg = PixelData(data=(logits[1:] > logits[:1]).long())
        return data_samples
