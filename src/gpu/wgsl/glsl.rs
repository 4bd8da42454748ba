//! Translates a shader for an OpenGL context whose version is too old for wgpu to do so.

use naga::{
    ShaderStage,
    back::{glsl, pipeline_constants::process_overrides},
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::Shader;
use crate::base::error::{Error, Result};

/// The first with compute shaders.
const VERSION: glsl::Version = glsl::Version::Desktop(430);

#[non_exhaustive]
pub(crate) struct Glsl {
    pub source: String,
    pub entry_point: &'static str,
    pub workgroup_size: [u32; 3],
}

impl Glsl {
    pub fn of(shader: &Shader) -> Result<Self> {
        translate(shader).map_err(|cause| Error::Shader(format!("error: it cannot be written in GLSL: {cause}")))
    }
}

fn translate(shader: &Shader) -> Result<Glsl, Box<dyn std::error::Error>> {
    let (stage, entry_point) = (ShaderStage::Compute, shader.entry_point);
    let module = naga::front::wgsl::parse_str(&shader.source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)?;
    let overrides = shader.overrides.iter().cloned().collect();
    let (module, info) = process_overrides(&module, &info, Some((stage, entry_point)), &overrides)?;

    // wgpu numbers uniform and storage buffers apart, and only binding 0 is a uniform one.
    let bindings = module.global_variables.iter().filter_map(|(_, variable)| variable.binding);
    let binding_map = bindings.map(|binding| (binding, binding.binding.saturating_sub(1) as u8)).collect();
    let options =
        glsl::Options { version: VERSION, binding_map, zero_initialize_workgroup_memory: false, ..Default::default() };
    let pipeline = glsl::PipelineOptions { shader_stage: stage, entry_point: entry_point.into(), multiview: None };
    let mut source = String::new();
    glsl::Writer::new(&mut source, &module, &info, &options, &pipeline, Default::default())?.write()?;
    Ok(Glsl { source, entry_point, workgroup_size: module.entry_points[0].workgroup_size })
}
