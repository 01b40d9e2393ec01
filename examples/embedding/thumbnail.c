/* thumbnail.resize(source, result): Pillow's bicubic resize between two (height, width, channels) uint8 buffers. */
#include <pyresize.h>
#include <string.h>

static const pyresize_api *pyresize;

static pyresize_layout layout_of(const Py_buffer *view) {
    pyresize_layout layout = {0};
    layout.struct_size = sizeof layout;
    layout.dtype = strcmp(view->format, "B") == 0 ? PYRESIZE_UINT8 : PYRESIZE_OPAQUE;
    layout.item_bytes = view->itemsize;
    layout.rank = view->ndim;
    layout.shape = view->shape;
    layout.strides = view->strides;
    return layout;
}

static PyObject *resize_views(const Py_buffer *source, const Py_buffer *result) {
    static const int axes[] = {0, 1};
    pyresize_layout source_layout = layout_of(source), result_layout = layout_of(result);
    pyresize_resize_options options = {0};
    pyresize_error error;
    pyresize_plan *plan;
    void *scratch;

    options.struct_size = sizeof options;
    options.axis_count = 2;
    options.axes = axes;
    options.like = PYRESIZE_PILLOW;
    options.mode = PYRESIZE_CUBIC;
    if (pyresize->plan_resize(&plan, &source_layout, &result_layout, &options, &error) != PYRESIZE_OK)
        return PyErr_Format(PyExc_ValueError, "%s", error.message);

    scratch = PyMem_Malloc(pyresize->scratch_bytes(plan));
    if (scratch) {
        Py_BEGIN_ALLOW_THREADS
        pyresize->run(plan, source->buf, result->buf, scratch, 0, 1);
        Py_END_ALLOW_THREADS
    }
    pyresize->free_plan(plan);
    if (!scratch)
        return PyErr_NoMemory();
    PyMem_Free(scratch);
    Py_RETURN_NONE;
}

static PyObject *resize(PyObject *module, PyObject *arguments) {
    PyObject *source_object, *result_object, *outcome = NULL;
    Py_buffer source, result;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OO", &source_object, &result_object)
        || PyObject_GetBuffer(source_object, &source, PyBUF_RECORDS_RO) < 0)
        return NULL;
    if (PyObject_GetBuffer(result_object, &result, PyBUF_RECORDS) == 0) {
        outcome = resize_views(&source, &result);
        PyBuffer_Release(&result);
    }
    PyBuffer_Release(&source);
    return outcome;
}

static PyMethodDef methods[] = {{"resize", resize, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "thumbnail", NULL, -1, methods, NULL, NULL, NULL, NULL};

PyMODINIT_FUNC PyInit_thumbnail(void) {
    pyresize = pyresize_import();
    return pyresize ? PyModule_Create(&definition) : NULL;
}
