"""Puts a real vocabulary on one tiny layer of noise. Such a model counts and caches tokens, and says nothing useful.

Usage: hollow_model.py VOCABULARY.gguf OUT.gguf
"""

import sys

import gguf
import numpy as np

WIDTH = 32

# Seeded, so that every machine tests the same model.
random = np.random.default_rng(0)


def noise(rows: int) -> np.ndarray:
    return random.normal(scale=0.02, size=(rows, WIDTH)).astype(np.float32)


vocabulary = gguf.GGUFReader(sys.argv[1])
model = gguf.GGUFWriter(sys.argv[2], "llama")

for key, field in vocabulary.fields.items():
    if key.startswith("tokenizer."):
        model.add_key_value(key, field.contents(), *field.types[:2])

model.add_block_count(1)
model.add_context_length(262144)
model.add_embedding_length(WIDTH)
model.add_feed_forward_length(WIDTH)
model.add_head_count(1)
model.add_head_count_kv(1)
model.add_layer_norm_rms_eps(1e-5)
model.add_rope_dimension_count(WIDTH)

model.add_tensor("token_embd.weight", noise(len(vocabulary.fields["tokenizer.ggml.tokens"].data)))
for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]:
    model.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
for name in ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]:
    model.add_tensor(f"blk.0.{name}.weight", noise(WIDTH))

model.write_header_to_file()
model.write_kv_data_to_file()
model.write_tensors_to_file()
model.close()
