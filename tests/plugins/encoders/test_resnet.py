import pytest
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from torch.nn.functional import batch_norm, conv2d, max_pool2d

from phonia import FeatureShape, InputError, Padded
from phonia_plugins.encoders.resnet import ResNet

SHAPE = FeatureShape("frames", 48, 100)


def published_resnet(image):
    """Up to its third stage, from the paper's description and the file's own weights."""
    saved = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))

    def layer(values, conv, norm, stride=1):
        weight = saved[f"{conv}.weight"]
        moments = (saved[f"{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        return batch_norm(conv2d(values, weight, None, stride, weight.shape[-1] // 2), *moments)

    image = max_pool2d(layer(image.expand(-1, 3, -1, -1), "conv1", "bn1", 2).relu(), 3, 2, 1)
    for block in (f"layer{stage}.{number}" for stage in (1, 2, 3) for number in (0, 1)):
        stride = 2 if f"{block}.downsample.0.weight" in saved else 1
        inner = layer(image, f"{block}.conv1", f"{block}.bn1", stride).relu()
        if stride == 2:
            image = layer(image, f"{block}.downsample.0", f"{block}.downsample.1", 2)
        image = (image + layer(inner, f"{block}.conv2", f"{block}.bn2")).relu()
    return image


@torch.no_grad()
def test_it_starts_as_the_published_network_whatever_the_level():
    module, seen = ResNet(blocks=2).build(SHAPE).eval(), []
    module.layer3[-1].register_forward_hook(lambda *call: seen.append(call[-1]))
    spectrum = 10 * torch.randn(1, 48, 101, generator=torch.Generator().manual_seed(0))
    encoded = module(Padded(spectrum - 60))
    torch.testing.assert_close(
        seen[0], published_resnet((spectrum - spectrum.mean())[None] / 10), atol=1e-3, rtol=1e-3
    )
    assert (encoded.frames.values.shape, encoded.hop) == ((1, 256, 7), 0.16)


def test_other_weights_are_refused(tmp_path):
    for _ in range(2):
        with pytest.raises(InputError, match="weights of a ResNet-18"):
            ResNet(weights=str(tmp_path)).build(SHAPE)
        save_file({"conv1.weight": torch.zeros(64, 3, 7, 7)}, tmp_path / "model.safetensors")
