// A grammar package's `_binding` module for a free-threaded Python. LANGUAGE names the grammar's function.

#include <Python.h>

void *LANGUAGE(void);

static PyObject *language(PyObject *self, PyObject *unused) {
    return PyCapsule_New(LANGUAGE(), "tree_sitter.Language", NULL);
}

static PyMethodDef methods[] = {{"language", language, METH_NOARGS}, {0}};
static PyModuleDef_Slot slots[] = {{Py_mod_gil, Py_MOD_GIL_NOT_USED}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_binding", .m_methods = methods, .m_slots = slots};

PyMODINIT_FUNC PyInit__binding(void) { return PyModuleDef_Init(&module); }
