//! The values of a program, and the arrays that it has yet to evaluate.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use wgpix::{Array, Expr, Result, Slice};

#[derive(Clone)]
pub enum Value {
    Tensor(Tensor),
    Number(f64),
    Text(String),
    List(Rc<[Value]>),
    /// What `min_max_loc` found.
    Record(serde_json::Value),
    None,
}

impl Value {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Tensor(_) => "an array",
            Self::Number(_) => "a number",
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Record(_) => "a record",
            Self::None => "None",
        }
    }
}

/// A view that an array and an expression can both take.
#[derive(Clone)]
pub enum View {
    Slice(Vec<Slice>),
    Flip(Vec<isize>),
    Permute(Vec<isize>),
    Reshape(Vec<usize>),
    Broadcast(Vec<usize>),
    Rot90(isize),
}

macro_rules! apply {
    ($view:expr, $to:expr) => {
        match $view {
            View::Slice(slices) => $to.slice(slices),
            View::Flip(axes) => $to.flip(axes),
            View::Permute(axes) => $to.permute(axes),
            View::Reshape(shape) => $to.reshape(shape),
            View::Broadcast(shape) => $to.broadcast(shape),
            View::Rot90(turns) => $to.rot90(*turns),
        }
    };
}

enum Base {
    Stored(Array),
    Pending(Expr),
}

/// An array as a program sees it. Results stay recipes for as long as they can, so that they fuse;
/// views remember what they are views of, so that a write through one reaches the others.
#[derive(Clone)]
pub struct Tensor {
    base: Rc<RefCell<Base>>,
    views: Vec<View>,
}

impl Tensor {
    pub fn stored(array: Array) -> Self {
        Self { base: Rc::new(RefCell::new(Base::Stored(array))), views: Vec::new() }
    }

    pub fn expr(&self) -> Expr {
        let base = match &*self.base.borrow() {
            Base::Stored(array) => Expr::from(array),
            Base::Pending(expr) => expr.clone(),
        };
        self.views.iter().fold(base, |expr, view| apply!(view, expr))
    }

    pub fn view(mut self, view: View) -> Result<Self> {
        if let Base::Stored(array) = &*self.base.borrow() {
            apply!(&view, self.views.iter().try_fold(array.clone(), |array, view| apply!(view, array))?)?;
        }
        self.views.push(view);
        self.expr().shape()?;
        Ok(self)
    }

    /// The memory behind this, evaluated now if it has none yet.
    pub fn array(&self) -> Result<Array> {
        self.views.iter().try_fold(store(&self.base)?, |array, view| apply!(view, array))
    }

    /// The elements, for reading only.
    pub fn result(&self) -> Result<Array> {
        if matches!(*self.base.borrow(), Base::Stored(_)) { self.array() } else { self.expr().eval() }
    }
}

fn store(base: &RefCell<Base>) -> Result<Array> {
    let array = match &*base.borrow() {
        Base::Stored(array) => array.clone(),
        Base::Pending(expr) => expr.eval()?,
    };
    base.replace(Base::Stored(array.clone()));
    Ok(array)
}

/// Every recipe that a program still holds.
#[derive(Default)]
pub struct Pending(Vec<Weak<RefCell<Base>>>);

impl Pending {
    pub fn add(&mut self, expr: Expr) -> Result<Tensor> {
        expr.shape()?;
        let base = Rc::new(RefCell::new(Base::Pending(expr)));
        self.0.push(Rc::downgrade(&base));
        Ok(Tensor { base, views: Vec::new() })
    }

    /// Evaluates the recipes that read an array which is about to change.
    pub fn settle(&mut self, written: &Array) -> Result<()> {
        self.0.retain(|base| base.strong_count() > 0);
        let reads = |base: &Rc<RefCell<Base>>| matches!(&*base.borrow(), Base::Pending(expr) if expr.reads(written));
        self.0.iter().filter_map(Weak::upgrade).filter(reads).try_for_each(|base| store(&base).map(drop))
    }
}
