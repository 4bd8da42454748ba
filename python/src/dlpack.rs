//! DLPack's capsules, for tensors in CUDA's memory. NumPy handles those on the host.

use std::{
    ffi::{CStr, c_void},
    ptr::NonNull,
};

use pyo3::{
    exceptions::{PyTypeError, PyValueError},
    ffi,
    prelude::*,
    types::PyCapsule,
};
use wgpix::{
    Array, DType, Engine,
    script::{CudaMemory, CudaView, copy_from_cuda},
};

use crate::{OrRaise, forks::detached};

/// A capsule's name, until a consumer takes its tensor.
const FRESH: &CStr = c"dltensor";
const CUDA: i32 = 2;

const INT: u8 = 0;
const UINT: u8 = 1;
const FLOAT: u8 = 2;
const BFLOAT: u8 = 4;
const COMPLEX: u8 = 5;
const BOOL: u8 = 6;

/// `DLManagedTensor`.
#[repr(C)]
struct Managed {
    tensor: Tensor,
    context: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut Managed)>,
}

/// `DLTensor`, with the fields of its device and its type.
#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device_kind: i32,
    device: i32,
    rank: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

/// A tensor of ours, and all that it points to.
#[repr(C)]
struct Export {
    managed: Managed,
    shape: Vec<i64>,
    strides: Vec<i64>,
    memory: CudaMemory,
}

fn code_of(dtype: DType) -> u8 {
    match dtype {
        DType::U8 | DType::U16 | DType::U32 => UINT,
        _ if dtype.is_float() => FLOAT,
        _ => INT,
    }
}

/// A capsule for packed elements, whose memory it holds until its consumer lets go.
pub fn capsule<'py>(
    py: Python<'py>,
    memory: CudaMemory,
    shape: &[usize],
    dtype: DType,
) -> PyResult<Bound<'py, PyCapsule>> {
    let shape: Vec<_> = shape.iter().map(|&extent| extent as i64).collect();
    let strides: Vec<_> = (1..=shape.len()).map(|axis| shape[axis..].iter().product()).collect();
    let tensor = Tensor {
        data: std::ptr::without_provenance_mut(memory.address as usize),
        device_kind: CUDA,
        device: memory.device,
        rank: shape.len() as i32,
        code: code_of(dtype),
        bits: 8 * dtype.size() as u8,
        lanes: 1,
        shape: shape.as_ptr(),
        strides: strides.as_ptr(),
        byte_offset: 0,
    };
    let managed = Managed { tensor, context: std::ptr::null_mut(), deleter: Some(delete) };
    let export = NonNull::from(Box::leak(Box::new(Export { managed, shape, strides, memory })));
    // SAFETY: the export lives until its deleter is called, by a consumer or else by the capsule.
    unsafe { PyCapsule::new_with_pointer_and_destructor(py, export.cast(), FRESH, Some(delete_if_fresh)) }
}

/// A consumer may call this on any thread, without the GIL.
unsafe extern "C" fn delete(managed: *mut Managed) {
    // SAFETY: only an export has this deleter, which is called once, and starts with its tensor.
    drop(unsafe { Box::from_raw(managed.cast::<Export>()) });
}

unsafe extern "C" fn delete_if_fresh(capsule: *mut ffi::PyObject) {
    // SAFETY: Python calls this with the GIL, and a capsule of ours that has its first name still owns its export.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, FRESH.as_ptr()) == 1 {
            delete(ffi::PyCapsule_GetPointer(capsule, FRESH.as_ptr()).cast());
        }
    }
}

/// The type of a tensor's elements, and whether they are bool.
fn dtype_of(&Tensor { code, bits, lanes, .. }: &Tensor) -> PyResult<(DType, bool)> {
    let own = if code == BOOL { UINT } else { code };
    let is_it = |dtype: &DType| (code_of(*dtype), 8 * dtype.size(), 1) == (own, bits.into(), lanes);
    DType::ALL.iter().copied().find(is_it).map(|dtype| (dtype, code == BOOL)).ok_or_else(|| {
        let names = [(INT, "int"), (UINT, "uint"), (FLOAT, "float"), (BFLOAT, "bfloat"), (COMPLEX, "complex")];
        let name = names.into_iter().find(|&(known, _)| known == code).map_or("other", |(_, name)| name);
        PyTypeError::new_err(format!("the element type {name}{bits} is not supported; convert the tensor first"))
    })
}

/// Copies the tensor of a capsule, and says whether its elements are bool. The capsule is left to free it.
pub fn copy_of(engine: &Engine, capsule: &Bound<'_, PyCapsule>) -> PyResult<(Array, bool)> {
    // SAFETY: a capsule of this name holds such a tensor, whose lists have an entry for each axis, for as long as it lives.
    let (tensor, shape, strides) = unsafe {
        let tensor = &capsule.pointer_checked(Some(FRESH))?.cast::<Managed>().as_ref().tensor;
        let list = |start: *const i64| {
            (!start.is_null()).then(|| std::slice::from_raw_parts(start, tensor.rank.max(0) as usize))
        };
        (tensor, list(tensor.shape).unwrap_or_default(), list(tensor.strides))
    };
    let shape: Vec<usize> = shape
        .iter()
        .map(|&extent| extent.try_into())
        .collect::<Result<_, _>>()
        .map_err(|_| PyValueError::new_err(format!("the tensor's shape {shape:?} has a negative extent")))?;
    let ((dtype, is_bool), address) = (dtype_of(tensor)?, tensor.data.addr() as u64 + tensor.byte_offset);
    let view = CudaView { address, device: tensor.device, dtype, shape: &shape, strides };
    Ok((detached(capsule.py(), || copy_from_cuda(engine, &view)).or_raise()?, is_bool))
}
