import json
import shutil

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from rasa_medqa import pretrained
from rasa_medqa.errors import MedqaError
from rasa_medqa.models.encoder.adapters import with_adapters
from rasa_medqa.models.encoder.cross_encoder import KIND, CrossEncoder, shipped_cross_encoder
from rasa_medqa.models.encoder.float_graph import with_float_weights
from rasa_medqa.models.stored import DESCRIPTION, GRAPH, StoredNetwork


def last_linear_weights(graph):
    model = onnx.load_from_string(with_float_weights(graph))
    tables = {table.name: numpy_helper.to_array(table) for table in model.graph.initializer}
    products = [node for node in model.graph.node if node.output[0].endswith("/product")]
    return len(products) - 1, tables[products[-1].input[1]]


def test_an_adapter_adds_its_product_to_its_own_layer():
    adapters = StoredNetwork(pretrained.CROSS_ENCODER, KIND).weights
    graph = (pretrained.ENCODER / GRAPH).read_bytes()
    number, before = last_linear_weights(graph)
    _, after = last_linear_weights(with_adapters(graph, adapters))
    product = adapters[f"{number}.down"].astype(float) @ adapters[f"{number}.up"]
    assert np.corrcoef((after - before).ravel(), product.ravel())[0, 1] > 0.8


@pytest.mark.parametrize(
    ("message", "same", "near_miss"),
    [
        ("胃溃疡是咋得的", "胃溃疡的病因是什么", "胃溃疡是咋治的"),
        ("做完胃镜多久能吃东西", "胃镜检查后何时可以进食", "做完胃镜多久能出报告"),
    ],
)
def test_it_tells_a_paraphrase_from_a_near_miss_in_more_alike_words(message, same, near_miss):
    high, low = shipped_cross_encoder("cpu").logits(message, [(same, ""), (near_miss, "")])
    assert high > max(low, 0)


def test_it_reads_texts_of_any_length():
    [logit] = shipped_cross_encoder("cpu").logits("头疼" * 5000, [("问" * 500, "答" * 30_000)])
    assert np.isfinite(logit)


def test_adapters_for_another_encoder_are_refused(tmp_path):
    folder = shutil.copytree(pretrained.CROSS_ENCODER, tmp_path / "other")
    description = json.loads((folder / DESCRIPTION).read_text())
    (folder / DESCRIPTION).write_text(json.dumps(description | {"encoder": "0" * 16}))
    with pytest.raises(MedqaError, match="another encoder"):
        CrossEncoder(folder)
