//! The engine gives the reference's cells under any executor, and on a device that it is lent.

use std::{
    fs,
    future::poll_fn,
    pin::pin,
    process::ExitCode,
    sync::{Arc, mpsc},
};

use gigalife_core::{
    ErrorKind, Rect, Result, Summary, Topology,
    cells::{Bitmap, Soup},
};
use gigalife_cpu::{OnHost, Status, Stepper, Steps, reference::Reference};
use gigalife_gpu::{
    Adapter, Gpu, KeptKernel, Queue, block_on,
    engine::{Card, GpuEngine, Options, probe},
};
use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let tests: [(&str, fn()); 7] = [
        ("a_card_holds_a_small_grid_in_one_workgroup", a_card_holds_a_small_grid_in_one_workgroup),
        ("a_foreign_executor_is_woken_once_a_submission", a_foreign_executor_is_woken_once_a_submission),
        ("executors_can_be_nested", executors_can_be_nested),
        ("a_lent_device_with_low_limits_is_exact", a_lent_device_with_low_limits_is_exact),
        ("a_lent_device_stays_its_owners", a_lent_device_stays_its_owners),
        ("losing_a_lent_device_is_an_error", losing_a_lent_device_is_an_error),
        ("a_lent_device_that_is_too_limited_is_refused", a_lent_device_that_is_too_limited_is_refused),
    ];
    let has_no_adapter = block_on(Adapter::all()).is_empty();
    let trial = |(name, test): (&str, fn())| {
        Trial::test(format!("devices::{name}"), move || {
            test();
            Ok(())
        })
        .with_ignored_flag(has_no_adapter)
    };
    let keeps_kernels = !has_no_adapter && best_adapter().handle.features().contains(wgpu::Features::PIPELINE_CACHE);
    let keeping = trial(("a_kept_kernel_is_reused_or_replaced", a_kept_kernel_is_reused_or_replaced));
    let trials = tests.map(trial).into_iter().chain([keeping.with_ignored_flag(!keeps_kernels)]);
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

const LIFE: &str = "B3/S23";

fn best_adapter() -> Adapter {
    Adapter::choose(block_on(Adapter::all()), None).unwrap()
}

fn own_queue() -> Arc<Queue> {
    Queue::new(block_on(Gpu::open(best_adapter())).unwrap()).unwrap()
}

fn torus() -> Topology {
    Topology::torus(200, 70).unwrap()
}

async fn start(queue: &Arc<Queue>, rule: &str) -> Result<GpuEngine> {
    let config = probe(queue).await?.small();
    GpuEngine::new(Arc::clone(queue), rule.parse()?, torus(), true, config, Options::default()).await
}

async fn advance(engine: &mut dyn Stepper, queue: Option<&Queue>, generations: u64) -> Result<()> {
    engine.submit(Steps { to: generations, ..Steps::default() });
    loop {
        match (engine.poll()?.status, queue) {
            (Status::Idle, _) => return Ok(()),
            (Status::Blocked, Some(queue)) => queue.wait().await?,
            _ => {}
        }
    }
}

async fn run_a_soup(engine: &mut dyn Stepper, queue: Option<&Queue>) -> Result<Summary> {
    run_a_soup_on(torus(), engine, queue).await
}

async fn run_a_soup_on(grid: Topology, engine: &mut dyn Stepper, queue: Option<&Queue>) -> Result<Summary> {
    engine.fill(grid.extent(), Soup::new(0.4, 7)?).await?;
    advance(engine, queue, 30).await?;
    engine.summary().await
}

async fn on_the_gpu(queue: &Arc<Queue>, rule: &str) -> Summary {
    run_a_soup(&mut start(queue, rule).await.unwrap(), Some(queue)).await.unwrap()
}

fn by_the_reference(rule: &str) -> Summary {
    let mut reference = OnHost::new(Reference::new(rule.parse().unwrap(), torus()).unwrap());
    let result = block_on(run_a_soup(&mut reference, None)).unwrap();
    assert!(result.population > 0, "{rule}");
    result
}

/// A card's workgroup has more lanes than a software adapter's. The grids give each lane at most one row, one or two
/// rows, and exactly two.
fn a_card_holds_a_small_grid_in_one_workgroup() {
    let (queue, rule, config) = (own_queue(), LIFE.parse().unwrap(), Card::default().small());
    for grid in [torus(), Topology::bounded(131, 201).unwrap(), Topology::torus(256, 256).unwrap()] {
        let engine = GpuEngine::new(Arc::clone(&queue), rule, grid, true, config, Options::default());
        let (mut engine, mut reference) = (block_on(engine).unwrap(), OnHost::new(Reference::new(rule, grid).unwrap()));
        assert!(engine.kernel_config().holds_grid && engine.kernel_config().lanes == 128);
        let found = block_on(run_a_soup_on(grid, &mut engine, Some(&queue))).unwrap();
        assert_eq!(found, block_on(run_a_soup_on(grid, &mut reference, None)).unwrap(), "{grid}");
    }
}

/// A future that woke itself would be polled far more often, and one that nothing woke would never end.
fn a_foreign_executor_is_woken_once_a_submission() {
    let queue = own_queue();
    let (mut run, mut polls) = (pin!(on_the_gpu(&queue, LIFE)), 0);
    let result = pollster::block_on(poll_fn(|context| {
        polls += 1;
        run.as_mut().poll(context)
    }));
    assert_eq!(result, by_the_reference(LIFE));
    // The two extra polls allow for pollster, which polls twice before it first sleeps.
    assert!(polls <= queue.submissions() + 2, "{polls} polls for {} submissions", queue.submissions());
}

fn executors_can_be_nested() {
    let queue = own_queue();
    let results = block_on(async {
        let run = || on_the_gpu(&queue, LIFE);
        [pollster::block_on(run()), block_on(run()), run().await]
    });
    assert_eq!(results, [(); 3].map(|()| by_the_reference(LIFE)));
}

/// A program that has opened a device with no optional features, and set callbacks on it.
struct Owner {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    errors: mpsc::Receiver<String>,
    losses: mpsc::Receiver<wgpu::DeviceLostReason>,
}

impl Owner {
    fn new(required_limits: wgpu::Limits) -> Self {
        let (adapter, descriptor) =
            (best_adapter().handle, wgpu::DeviceDescriptor { required_limits, ..Default::default() });
        let (device, queue) = block_on(adapter.request_device(&descriptor)).unwrap();
        let ((on_error, errors), (on_loss, losses)) = (mpsc::channel(), mpsc::channel());
        device.on_uncaptured_error(Arc::new(move |error| on_error.send(error.to_string()).unwrap_or(())));
        device.set_device_lost_callback(move |reason, _| on_loss.send(reason).unwrap_or(()));
        Self { adapter, device, queue, errors, losses }
    }

    fn lend(&self) -> Result<Arc<Queue>> {
        Queue::new(Gpu::lent(&self.adapter, &self.device, &self.queue)?)
    }
}

fn low_limits() -> wgpu::Limits {
    wgpu::Limits { max_storage_buffers_per_shader_stage: 5, ..wgpu::Limits::downlevel_defaults() }
}

fn a_lent_device_with_low_limits_is_exact() {
    let owner = Owner::new(low_limits());
    let queue = owner.lend().unwrap();
    assert_eq!(block_on(probe(&queue)).unwrap().subgroup_size, None);
    for rule in [LIFE, "345/2/4", "R2,C0,M1,S7..12,B7..9,NM"] {
        assert_eq!(block_on(on_the_gpu(&queue, rule)), by_the_reference(rule), "{rule}");
    }
    assert_eq!(owner.errors.try_recv().ok(), None);
}

fn a_lent_device_stays_its_owners() {
    let owner = Owner::new(low_limits());
    block_on(on_the_gpu(&owner.lend().unwrap(), LIFE));
    // Creating an invalid buffer must reach the owner's error callback. It would not if the engine had destroyed the
    // device or replaced the callback.
    let usage = wgpu::BufferUsages::empty();
    let _invalid = owner.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("the owner's mistake"),
        size: 4,
        usage,
        mapped_at_creation: false,
    });
    assert!(owner.errors.try_recv().unwrap().contains("the owner's mistake"));
    owner.device.destroy();
    owner.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(owner.losses.try_recv(), Ok(wgpu::DeviceLostReason::Destroyed));
}

fn losing_a_lent_device_is_an_error() {
    for operation in ["step", "count", "read", "write", "start"] {
        let owner = Owner::new(low_limits());
        let queue = owner.lend().unwrap();
        let mut engine = block_on(start(&queue, LIFE)).unwrap();
        block_on(run_a_soup(&mut engine, Some(&queue))).unwrap();
        owner.device.destroy();
        let cell = Rect::cell(torus().extent().corner());
        let result = pollster::block_on(async {
            match operation {
                "step" => advance(&mut engine, Some(&queue), 50).await,
                "count" => engine.summary().await.map(drop),
                "read" => engine.read(&[cell]).await.map(drop),
                "write" => engine.write(&Bitmap::new(cell)).await,
                _ => start(&queue, "B36/S23").await.map(drop),
            }
        });
        assert_eq!(result.map_err(|error| error.kind()), Err(ErrorKind::Device), "{operation}");
        drop((engine, queue));
        assert_eq!(owner.errors.try_recv().ok(), None, "{operation}");
    }
}

fn a_lent_device_that_is_too_limited_is_refused() {
    let error = Owner::new(wgpu::Limits::downlevel_defaults()).lend().err().unwrap();
    assert!(error.to_string().contains("max_storage_buffers_per_shader_stage is 4, and 5 is needed"), "{error}");
}

fn a_kept_kernel_is_reused_or_replaced() {
    let (gpu, home) = (block_on(Gpu::open(best_adapter())).unwrap(), tempfile::tempdir().unwrap());
    let (folder, source) = (home.path().join("new/folder"), "@compute @workgroup_size(1) fn main() {}");
    let compile = || {
        let kept = KeptKernel::open(&gpu, &folder, source).unwrap();
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &gpu.shader("a kernel", source),
            entry_point: None,
            compilation_options: Default::default(),
            cache: Some(&kept.cache),
        };
        gpu.allocate("a kernel", |device| device.create_compute_pipeline(&descriptor)).unwrap();
        kept.save();
    };
    compile();
    let files: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let [file] = &files[..] else { panic!("{files:?}") };
    let intact = fs::read(file).unwrap();

    // A file that the driver accepts is not written again.
    fs::File::options().write(true).open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    compile();
    assert_eq!(fs::metadata(file).unwrap().modified().unwrap(), std::time::UNIX_EPOCH);

    // The foreign file is undamaged, but its header names another card.
    let mut foreign = intact[4..].to_vec();
    foreign[28] ^= 1;
    let foreign = [&crc32fast::hash(&foreign).to_le_bytes()[..], &foreign].concat();
    for bad in [&[][..], &intact[..intact.len() - 1], &[0xff; 999], &foreign] {
        fs::write(file, bad).unwrap();
        compile();
        assert_eq!(fs::read(file).unwrap(), intact);
    }
}
