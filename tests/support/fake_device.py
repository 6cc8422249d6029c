"""A GPU on a machine without one: tensors hold real numbers on the CPU, and keep a GPU's rules.

torch's own fake tensors hold no numbers, so a model that uses them cannot be scored.
"""

from contextlib import contextmanager

import torch
from torch import Tensor
from torch.nn.utils import clip_grad
from torch.overrides import TorchFunctionMode

CPU = torch.device("cpu")
_ACROSS_DEVICES = {Tensor.copy_, torch._has_compatible_shallow_copy_type, Tensor.data.__set__}
_LIKE_ANOTHER = {Tensor.view_as, Tensor.expand_as, Tensor.reshape_as}


def _place(tensor):
    return getattr(tensor.untyped_storage(), "fake_device", CPU)


def _put(result, device):
    if device == CPU:
        return result
    for tensor in _tensors(result):
        if device.type == "mps" and tensor.dtype in (torch.float64, torch.complex128):
            raise TypeError("the MPS framework doesn't support float64")
        tensor.untyped_storage().fake_device = torch.device(device.type, device.index or 0)
    return result


def _tensors(tree):
    if isinstance(tree, list | tuple):
        return [tensor for branch in tree for tensor in _tensors(branch)]
    return [tree] if isinstance(tree, Tensor) else []


class FakeDevice(TorchFunctionMode):
    def __init__(self, fault=None):
        super().__init__()
        self.fault = fault
        """Raised by every operation on the device."""
        self.products = set()
        """The device and dtype of each linear layer's input."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if func == Tensor.device.__get__:
            return _place(args[0]) if not args[0].is_meta else func(*args)
        if func in (Tensor.is_cuda.__get__, Tensor.is_mps.__get__, Tensor.is_cpu.__get__):
            return func.__self__.__name__ == f"is_{_place(args[0]).type}"
        if func == Tensor.grad.__get__:
            return _put(func(*args), _place(args[0]))
        if func in (Tensor.numpy, Tensor.__array__) and _place(args[0]) != CPU:
            raise TypeError("can't convert a device's tensor to numpy. Use Tensor.cpu() first")
        if func in (Tensor.to, Tensor.cpu):
            return self._moved(func, args, kwargs)
        if func in _ACROSS_DEVICES or func in _LIKE_ANOTHER or func is torch._C._nn._parse_to:
            return func(*args, **kwargs)

        device = _common_place(func, args, kwargs)
        if kwargs.get("device") is not None and torch.device(kwargs["device"]).type != "meta":
            device, kwargs["device"] = torch.device(kwargs["device"]), CPU
            return self._on(device, lambda: func(*args, **kwargs).clone())
        if device != CPU and kwargs.get("generator") is not None:
            raise RuntimeError(f"Expected a '{device.type}' device type for generator")
        if func is torch.nn.functional.linear:
            self.products.add((str(device), args[0].dtype))
        return self._on(device, lambda: func(*args, **kwargs))

    def _on(self, device, compute):
        if self.fault and device != CPU:
            raise self.fault
        return _put(compute(), device)

    def _moved(self, func, args, kwargs):
        tensor, *target = args
        device, dtype = CPU, None
        if func is Tensor.to and target and isinstance(target[0], Tensor):
            device, dtype = _place(target[0]), target[0].dtype
        elif func is Tensor.to:
            kwargs.pop("copy", None)
            device, dtype, *_ = torch._C._nn._parse_to(*target, **kwargs)
        device = device or _place(tensor)
        if device.type == "meta":
            return func(*args, **kwargs)
        stays = (device.type, device.index or 0) == (_place(tensor).type, _place(tensor).index or 0)
        return self._on(device, lambda: tensor.to(dtype=dtype or tensor.dtype, copy=not stays))


def _common_place(func, args, kwargs):
    tensors = _tensors((*args, *kwargs.values()))
    if func in (Tensor.__getitem__, Tensor.__setitem__):  # an index may be on the CPU
        indices = _tensors(args[1])
        tensors = [t for t in tensors if _place(t) != CPU or not any(t is i for i in indices)]
    places = {_place(each) for each in tensors if each.ndim or _place(each) != CPU}
    if len(places) > 1:
        raise RuntimeError(f"Expected all tensors to be on the same device in {func}: {places}")
    return places.pop() if places else CPU


@contextmanager
def fake_device(monkeypatch, kind, *, count=1, fault=None):
    """torch finds `count` devices of this kind, `cuda` or `mps`."""
    module = getattr(torch, kind)
    monkeypatch.setattr(module, "is_available", lambda: True)
    monkeypatch.setattr(module, "device_count", lambda: count)
    monkeypatch.setattr(module, "get_rng_state", lambda device: None)
    monkeypatch.setattr(module, "set_rng_state", lambda state, device: None)
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    monkeypatch.setattr(
        clip_grad,
        "_group_tensors_by_device_and_dtype",
        lambda lists: {(lists[0][0].device, lists[0][0].dtype): (lists, [])},
    )
    with FakeDevice(fault) as mode:
        yield mode
