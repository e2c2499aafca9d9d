"""Turns SmolLM2's published safetensors into a GGUF file, with no need of torch."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from solidcoder.models.catalog import WEIGHTS

_STORAGE = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


@dataclass(frozen=True)
class _Tensor:
    name: str
    dtype: str
    shape: tuple[int, ...]
    offset: int
    size: int

    @property
    def target_type(self) -> gguf.GGMLQuantizationType:
        types = gguf.GGMLQuantizationType
        return types.Q8_0 if len(self.shape) > 1 else types.F32


def convert(sources: Mapping[str, Path], target: Path) -> Iterator[tuple[int, int]]:
    """Write `target` a tensor at a time, yielding the source bytes done and their total."""
    config = _read_json(sources["config.json"])
    tensors = _list_tensors(sources[WEIGHTS])
    with closing(gguf.GGUFWriter(target, "llama")) as writer:
        _add_architecture(writer, config)
        _add_tokenizer(writer, sources, config)
        _add_tensor_index(writer, tensors, config["num_hidden_layers"])
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        done, total = 0, sum(tensor.size for tensor in tensors)
        for tensor in tensors:
            values = _interleave_heads(tensor.name, _load(sources[WEIGHTS], tensor), config)
            writer.write_tensor_data(gguf.quantize(values, tensor.target_type))
            done += tensor.size
            yield done, total


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, sources: Mapping[str, Path], config: dict[str, Any]
) -> None:
    tokenizer = _read_json(sources["tokenizer.json"])
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.get)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(sources["tokenizer_config.json"])["chat_template"])


def _add_tensor_index(writer: gguf.GGUFWriter, tensors: list[_Tensor], layers: int) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for tensor in tensors:
        name = names.get_name(tensor.name, try_suffixes=(".weight",))
        if name is None:
            raise ValueError(f"unknown tensor {tensor.name}")
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.target_type))
        writer.add_tensor_info(name, tensor.shape, np.dtype("f4"), size, tensor.target_type)


def _list_tensors(path: Path) -> list[_Tensor]:
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        if header_size > path.stat().st_size:
            raise ValueError("not a safetensors file")
        header = json.loads(file.read(header_size))
    header.pop("__metadata__", None)
    tensors = []
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        offset = 8 + header_size + start
        tensors.append(_Tensor(name, entry["dtype"], tuple(entry["shape"]), offset, end - start))
    return tensors


def _load(path: Path, tensor: _Tensor) -> NDArray[np.float32]:
    stored = np.fromfile(
        path, _STORAGE[tensor.dtype], math.prod(tensor.shape), offset=tensor.offset
    )
    if tensor.dtype == "BF16":  # the upper half of a float32; numpy has no such type
        stored = (stored.astype("<u4") << 16).view("<f4")
    return stored.astype(np.float32, copy=False).reshape(tensor.shape)


def _interleave_heads(
    name: str, values: NDArray[np.float32], config: dict[str, Any]
) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows of a head, where Transformers pairs its two halves."""
    if name.endswith("q_proj.weight"):
        heads = config["num_attention_heads"]
    elif name.endswith("k_proj.weight"):
        heads = config["num_key_value_heads"]
    else:
        return values
    return values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
