"""ONNX Runtime, on one thread: starting a pool takes longer than these models run."""

import onnxruntime


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def run_in_runtime(model, inputs):
    return session_of(model).run(None, inputs)
