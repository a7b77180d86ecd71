# What every compiled module may call in C.

# Those of `math` that C works out to the same bits.
cdef extern from "<math.h>" nogil:
    double acos(double)
    double asin(double)
    double atan2(double, double)
    double copysign(double, double)
    double cos(double)
    double exp(double)
    double expm1(double)
    double remainder(double, double)
    double sin(double)
    double sqrt(double)
    double tan(double)
    double tanh(double)

cdef extern from *:
    """
    static inline PyObject *c_record(PyObject *kind, PyObject *fields) {
        Py_ssize_t count = PyTuple_GET_SIZE(fields);
        PyObject *record = ((PyTypeObject *)kind)->tp_alloc((PyTypeObject *)kind, count);
        for (Py_ssize_t i = 0; record && i < count; i++)
            PyTuple_SET_ITEM(record, i, Py_NewRef(PyTuple_GET_ITEM(fields, i)));
        return record;
    }
    """
    object c_record(object kind, tuple fields)
