"""Ways to turn token sequences into summed log-probabilities with a transformers model.

Import this module only when a model is needed: it loads torch.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

from inspector.audits.contamination.prefix_tree import Tokenised, batches, build_tree

# A block of logits this wide stays in the processor's cache while it is summed.
VOCABULARY_BLOCK = 1024

# (model, the inputs of a batch, rows of it, then each term's index into rows and its target)
Head = Callable[[Any, dict[str, Any], torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]


@torch.inference_mode()
def score_separately(model: Any, questions: Sequence[Tokenised]) -> np.ndarray:
    """One forward pass an order: the definition of the score, and right for any causal model."""
    scores = []
    for question in questions:
        for sequence in question.sequences:
            tokens = torch.tensor(sequence, device=model.device)
            logits = model(input_ids=tokens[None], use_cache=False).logits[0]
            logits = logits[question.start - 1 : -1].float()
            # In float32, log_softmax drifts by 1e-3 over a long option list; logsumexp does not.
            logprobs = logits.gather(1, tokens[question.start :, None])[:, 0] - logits.logsumexp(-1)
            scores.append(float(logprobs.cpu().double().sum()))
    return np.array(scores)


@torch.inference_mode()
def score_tree(model: Any, questions: Sequence[Tokenised], head: Head, size: int) -> np.ndarray:
    """Read each shared prefix once, `size` tokens a pass, under a mask that follows the tree."""

    def tensor(values: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(values, device=model.device)

    tree = build_tree(questions)
    # transformers renamed the argument in version 5.
    takes = inspect.signature(model.forward).parameters
    cache_argument = "cache" if "cache" in takes else "past_key_values"
    cache = DynamicCache()
    cached = np.arange(0)
    logprobs = np.zeros(len(tree.term_nodes))
    for batch in batches(tree, size):
        keep = tensor(np.searchsorted(cached, batch.ancestors))
        for layer in cache.layers:
            layer.keys, layer.values = layer.keys[:, :, keep], layer.values[:, :, keep]
        cached = np.concatenate([batch.ancestors, batch.nodes])

        mask = torch.zeros(batch.visible.shape, dtype=model.dtype, device=model.device)
        mask.masked_fill_(~tensor(batch.visible), torch.finfo(model.dtype).min)
        inputs = {
            "input_ids": tensor(tree.tokens[batch.nodes])[None],
            "position_ids": tensor(tree.positions[batch.nodes])[None],
            "attention_mask": mask[None, None],
            "use_cache": True,
            cache_argument: cache,
        }
        rows, row_of = np.unique(tree.term_nodes[batch.terms] - batch.nodes[0], return_inverse=True)
        targets = tensor(tree.term_targets[batch.terms])
        logprobs[batch.terms] = head(model, inputs, tensor(rows), tensor(row_of), targets).cpu()
    return np.bincount(tree.term_owners, weights=logprobs)


def own_head(
    model: Any,
    inputs: dict[str, Any],
    rows: torch.Tensor,
    row_of: torch.Tensor,
    targets: torch.Tensor,
) -> torch.Tensor:
    """Let the model make its logits, with any scaling or capping of its own."""
    logits = model(**inputs, logits_to_keep=rows).logits[0].float()
    return logits[row_of, targets] - logits.logsumexp(-1)[row_of]


def blocked_head(
    model: Any,
    inputs: dict[str, Any],
    rows: torch.Tensor,
    row_of: torch.Tensor,
    targets: torch.Tensor,
) -> torch.Tensor:
    """Apply a plain linear output layer a block at a time, never holding all the logits."""
    hidden = model.base_model(**inputs).last_hidden_state[0, rows]
    weight = model.get_output_embeddings().weight
    picked = hidden.new_zeros(len(targets))
    block_of, place_of = targets // VOCABULARY_BLOCK, targets % VOCABULARY_BLOCK
    totals = []
    for number, block in enumerate(weight.split(VOCABULARY_BLOCK)):
        logits = block @ hidden.T
        here = block_of == number
        picked[here] = logits[place_of[here], row_of[here]]
        highest = logits.amax(0)
        totals.append(logits.sub_(highest).exp_().sum(0).double().log() + highest)
    return picked - torch.stack(totals).logsumexp(0)[row_of]


class _SigmoidGelu(torch.nn.Module):
    """GELU's tanh form, by the identity (1 + tanh(z)) / 2 = sigmoid(2z), in one buffer."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        scale = 2 * math.sqrt(2 / math.pi)
        inner = values.square().mul_(0.044715 * scale).add_(scale).mul_(values)
        return inner.sigmoid_().mul_(values)


def fuse_activations(model: Any) -> None:
    """Replace the GELU of GPT-2's family, which allocates eight tensors. For inference only."""
    for module in model.modules():
        for name, child in module.named_children():
            if type(child).__name__ == "NewGELUActivation":
                setattr(module, name, _SigmoidGelu())
