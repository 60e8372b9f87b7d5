//! The wgpu plumbing: a device with the compiled shader, and buffers for one dispatch at a time.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::{adapter, program};
use crate::methods::lines::plan::LinePlan;
use crate::text::{Remedy, message};
use crate::{Cancel, Error};

/// The trials in one dispatch: the largest power of two that every adapter allows.
pub(super) const MAX_DISPATCH_TRIALS: u64 = 1 << 15;

/// Waiting inside wgpu could block the other threads' submissions, so each thread polls instead.
const POLL_EVERY: Duration = Duration::from_micros(500);

/// A dispatch takes milliseconds, after the first has waited for the driver's compiler.
const GIVE_UP_AFTER: Duration = Duration::from_secs(120);

/// The bytes of the shader's `Batch`.
const BATCH_BYTES: usize = 48;

/// The end of each trial's result: the first two words of its key, and its number.
const STAMP_BYTES: usize = 16;

/// The failures that a test can inject.
#[cfg(test)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum InjectedFault {
    Destroyed,
    /// What wgpu does when a Vulkan driver reports the device lost.
    PanicInPoll,
    /// What Metal can do: a dispatch does nothing, and completes without an error.
    SkippedDispatch,
}

pub(super) struct Card {
    pub name: String,
    pub is_software: bool,
    pub device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    program: wgpu::Buffer,
    bytes_per_trial: usize,
    /// The first thing that went wrong.
    fault: Arc<OnceLock<String>>,
    #[cfg(test)]
    pub injected_fault: OnceLock<InjectedFault>,
}

fn failure(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::failure(message!(
        "the GPU {name} failed ({cause}): check its driver, or use ",
        Remedy::Cpu
    ))
}

impl Card {
    pub fn new(adapter: &wgpu::Adapter, plan: &LinePlan, cancel: &Cancel) -> Result<Self, Error> {
        let info = adapter.get_info();
        let name = adapter::describe(&info);
        let (needed, available) =
            (program::workgroup_bytes(plan), adapter.limits().max_compute_workgroup_storage_size);
        if needed > available as usize {
            return Err(Error::input(message!(
                "the GPU {name} has {available} bytes of workgroup memory, and this order needs {needed}: use ",
                Remedy::Cpu
            )));
        }
        let descriptor =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| failure(&name, error))?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            drop(on_error.set(error.to_string()))
        }));
        device
            .set_device_lost_callback(move |_, _| drop(on_loss.set("the device was lost".into())));

        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("lines"),
            source: wgpu::ShaderSource::Wgsl(program::source(plan).into()),
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: None,
            // The shader writes all its workgroup memory before reading it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        let words: Vec<u8> = program::encode(plan).into_iter().flat_map(u32::to_le_bytes).collect();
        let program = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &words,
            usage: BufferUsages::STORAGE,
        });
        let card = Self {
            name,
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            layout: pipeline.get_bind_group_layout(0),
            bytes_per_trial: 4 * program::steps(plan) + STAMP_BYTES,
            device,
            queue,
            pipeline,
            program,
            fault,
            #[cfg(test)]
            injected_fault: OnceLock::new(),
        };
        // Drivers compile at the first dispatch, which should not be charged to any trial.
        card.buffers().run([1; 32], 0..1, cancel)?;
        Ok(card)
    }

    fn check(&self) -> Result<(), Error> {
        self.fault.get().map_or(Ok(()), |fault| Err(failure(&self.name, fault)))
    }

    pub fn buffers(&self) -> DispatchBuffers<'_> {
        let buffer = |size, usage| {
            let descriptor =
                wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
            self.device.create_buffer(&descriptor)
        };
        let size = MAX_DISPATCH_TRIALS * self.bytes_per_trial as u64;
        let batch = buffer(BATCH_BYTES as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let found = buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let readable = buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let entries = [(0, &batch), (1, &self.program), (2, &found)].map(|(binding, buffer)| {
            wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
        });
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        DispatchBuffers {
            card: self,
            bindings: self.device.create_bind_group(&descriptor),
            batch,
            found,
            readable,
        }
    }
}

/// One host thread's buffers.
pub(super) struct DispatchBuffers<'a> {
    card: &'a Card,
    bindings: wgpu::BindGroup,
    batch: wgpu::Buffer,
    found: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl DispatchBuffers<'_> {
    /// The matches of every step of these trials. Once cancelled it returns none, and the buffers are
    /// not to be used again.
    pub fn run(
        &self,
        key: [u8; 32],
        trials: Range<u64>,
        cancel: &Cancel,
    ) -> Result<Vec<u32>, Error> {
        let found = catch_unwind(AssertUnwindSafe(|| self.dispatch(key, trials, cancel)));
        let found = found.unwrap_or_else(|_| {
            Err(failure(
                &self.card.name,
                self.card.fault.get_or_init(|| "the device was lost".into()),
            ))
        });
        if !found.as_ref().is_ok_and(|found| !found.is_empty()) {
            // Dropping a device waits for its work, which may never end, and panics if it is lost.
            std::mem::forget((self.card.device.clone(), self.card.queue.clone()));
        }
        found
    }

    /// wgpu panics, and returns no error, when a device is lost under it.
    fn dispatch(
        &self,
        key: [u8; 32],
        trials: Range<u64>,
        cancel: &Cancel,
    ) -> Result<Vec<u32>, Error> {
        let Card { device, queue, name, .. } = self.card;
        let length = trials.end - trials.start;
        let size = length * self.card.bytes_per_trial as u64;
        let mut batch = [key.as_slice(), &trials.start.to_le_bytes()].concat();
        batch.resize(BATCH_BYTES, 0);
        queue.write_buffer(&self.batch, 0, &batch);

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.card.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        #[cfg(test)]
        let length = length
            * u64::from(self.card.injected_fault.get() != Some(&InjectedFault::SkippedDispatch));
        pass.dispatch_workgroups(length as u32, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&self.found, 0, &self.readable, 0, size);
        queue.submit([encoder.finish()]);
        self.card.check()?;

        let (sender, receiver) = mpsc::channel();
        self.readable
            .map_async(wgpu::MapMode::Read, ..size, move |mapped| drop(sender.send(mapped)));
        let began = Instant::now();
        let mapped = loop {
            #[cfg(test)]
            assert!(self.card.injected_fault.get() != Some(&InjectedFault::PanicInPoll));
            device.poll(wgpu::PollType::Poll).map_err(|error| failure(name, error))?;
            self.card.check()?;
            match receiver.recv_timeout(POLL_EVERY) {
                Ok(mapped) => break mapped,
                Err(_) if cancel.is_cancelled() => return Ok(Vec::new()),
                Err(_) if began.elapsed() > GIVE_UP_AFTER => return Err(failure(name, "it hangs")),
                Err(_) => {}
            }
        };
        mapped.map_err(|error| failure(name, error))?;
        let bytes = self.readable.get_mapped_range(..size).map_err(|error| failure(name, error))?;
        let (mut found, mut all_stamped) = (Vec::new(), true);
        for (trial, result) in trials.zip(bytes.chunks_exact(self.card.bytes_per_trial)) {
            let (matches, stamp) = result.split_at(result.len() - STAMP_BYTES);
            all_stamped &= stamp[..8] == key[..8] && stamp[8..] == trial.to_le_bytes();
            found.extend(matches.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        }
        drop(bytes);
        self.readable.unmap();
        // A lost device may have left the buffer half written.
        self.card.check()?;
        if all_stamped { Ok(found) } else { Err(failure(name, "it did not run all of its trials")) }
    }
}
