//! Stops a run, or starts a second one, between each two changes that it makes to the folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::FolderJob;
use crate::base::error::Result;
use crate::engine::solver::Solver;
use crate::run::batch::Batch;
use crate::run::drafts::{Disk, Drafts, RealDisk};
use crate::run::pipeline::summary::PartCounts;
use crate::table::input::Input;
use crate::words::dictionary::Dictionary;

/// Calls its function with the number of each change, before that is made. The run's other threads
/// make no change meanwhile.
struct WatchedDisk<F>(Arc<Mutex<usize>>, F);

impl<F: Fn(usize) -> io::Result<()> + Send + Sync> WatchedDisk<F> {
    fn step(&self) -> io::Result<()> {
        let mut steps = self.0.lock().unwrap();
        *steps += 1;
        self.1(*steps - 1)
    }
}

impl<F: Fn(usize) -> io::Result<()> + Send + Sync> Disk for WatchedDisk<F> {
    fn create(&self, path: &Path) -> io::Result<File> {
        self.step().and_then(|()| RealDisk.create(path))
    }

    fn close(&self, file: File) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.close(file))
    }

    /// How many there are depends on how the parts fall into batches.
    fn sync(&self, _: &[PathBuf]) -> Result<()> {
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.rename(from, to))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.remove(path))
    }
}

#[derive(Clone)]
struct Scene(Arc<tempfile::TempDir>);

/// The files of the output folder by name, with the content of those that are results.
type Contents = BTreeMap<PathBuf, Vec<u8>>;

impl Scene {
    /// A finished job, of whose inputs one has since changed, one is new, and with `has_lost_one`,
    /// one is gone.
    fn new(has_lost_one: bool) -> Self {
        let scene = Self(Arc::new(tempfile::tempdir().unwrap()));
        for name in ["a", "b", "gone"].into_iter().take(2 + usize::from(has_lost_one)) {
            scene.put(name, "cat,may");
        }
        scene.run(scene.job(false)).unwrap();
        scene.put("b", "bat,mat\ncat,zzz");
        scene.put("c", "cat,mat");
        fs::remove_dir_all(scene.0.path().join("in/n=gone")).ok();
        scene
    }

    fn put(&self, name: &str, rows: &str) {
        let folder = self.0.path().join(format!("in/n={name}"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("pairs.csv"), format!("start,end\n{rows}\n")).unwrap();
    }

    fn job(&self, overwrite: bool) -> FolderJob {
        let input = Input::open_table(self.0.path().join("in")).unwrap();
        FolderJob::new(input, self.0.path().join("out")).unwrap().overwrite(overwrite)
    }

    fn run(&self, job: FolderJob) -> Result<(u64, PartCounts)> {
        let solver = Solver::builder().threads(1).build(Dictionary::from_words(["mat"])?)?;
        Batch::new(&solver).solve_folder(&job).map(|it| (it.rows, it.parts.unwrap()))
    }

    /// Returns the outcome, and how many changes the run tried to make.
    fn run_watched(
        &self,
        overwrite: bool,
        watch: impl Fn(usize) -> io::Result<()> + Send + Sync + 'static,
    ) -> (Result<(u64, PartCounts)>, usize) {
        let steps = Arc::default();
        let drafts = Arc::new(Drafts::on(WatchedDisk(Arc::clone(&steps), watch)));
        let outcome = self.run(FolderJob { drafts, ..self.job(overwrite) });
        (outcome, *steps.lock().unwrap())
    }

    fn contents(&self) -> Contents {
        let out = self.0.path().join("out");
        let paths = walkdir::WalkDir::new(&out).into_iter().map(|it| it.unwrap().into_path());
        let entry = |path: PathBuf| {
            let is_result = path.extension().is_some_and(|it| it == "csv");
            let content = if is_result { fs::read(&path).unwrap() } else { Vec::new() };
            (path.strip_prefix(&out).unwrap().to_owned(), content)
        };
        paths.filter(|path| path.is_file()).map(entry).collect()
    }
}

/// What the folder holds before and after an undisturbed run, and the changes that this takes.
fn undisturbed(overwrite: bool) -> (Contents, Contents, usize) {
    let scene = Scene::new(overwrite);
    let before = scene.contents();
    let (outcome, steps) = scene.run_watched(overwrite, |_| Ok(()));
    assert_eq!(outcome.unwrap().0, 4);
    assert!(steps >= 14);
    (before, scene.contents(), steps)
}

#[test]
fn a_run_that_dies_at_any_step_is_finished_by_the_same_command() {
    for overwrite in [false, true] {
        let (before, after, steps) = undisturbed(overwrite);
        for last in 0..steps {
            let scene = Scene::new(overwrite);
            // A process that has been killed cannot clean up either.
            let die = move |step| if step < last { Ok(()) } else { Err(io::Error::other("dead")) };
            assert!(scene.run_watched(overwrite, die).0.is_err());
            let left = scene.contents();
            assert!(last == 0 || !left.contains_key(Path::new("_SUCCESS")), "step {last}");
            for (name, content) in left.iter().filter(|it| !it.1.is_empty()) {
                assert!([&before, &after].iter().any(|whole| whole.get(name) == Some(content)));
            }
            let (rows, parts) = scene.run(scene.job(overwrite)).unwrap();
            assert_eq!((rows, parts.done, scene.contents()), (4, 3, after.clone()), "step {last}");
        }
    }
}

#[test]
fn a_step_that_fails_is_reported_and_leaves_no_temporary_file() {
    for failing in 0..undisturbed(false).2 {
        let scene = Scene::new(false);
        let fail = move |step| match step == failing {
            true => Err(io::ErrorKind::StorageFull.into()),
            false => Ok(()),
        };
        let error = scene.run_watched(false, fail).0.unwrap_err().to_string();
        assert!(error.contains("out") && error.contains("cannot write"), "{error}");
        assert!(!scene.contents().keys().any(|it| it.extension().is_some_and(|it| it == "tmp")));
    }
}

#[test]
fn a_second_run_of_the_same_parts_may_come_between_any_two_steps() {
    for overwrite in [false, true] {
        let (_, after, steps) = undisturbed(overwrite);
        for pause in 0..steps {
            let scene = Scene::new(overwrite);
            let other = scene.clone();
            let interrupt = move |step| {
                // On a thread of its own, since a thread of a pool takes on other work as it waits.
                let second = || other.run(other.job(overwrite)).unwrap();
                if step == pause {
                    assert_eq!(std::thread::scope(|it| it.spawn(second).join().unwrap()).0, 4);
                }
                Ok(())
            };
            scene.run_watched(overwrite, interrupt).0.unwrap();
            assert_eq!(scene.contents(), after, "step {pause}");
            let (rows, parts) = scene.run(scene.job(false)).unwrap();
            assert_eq!((rows, parts.skipped), (4, 3));
        }
    }
}

#[test]
fn an_input_that_changes_or_comes_during_a_run_is_done_too() {
    for (name, rows) in [("c", 5), ("d", 6)] {
        let (scene, last_rename) = (Scene::new(false), undisturbed(false).2 - 2);
        let other = scene.clone();
        let change = move |step| {
            if step == last_rename {
                other.put(name, "rat,mat\nmat,cat");
            }
            Ok(())
        };
        let (found, parts) = scene.run_watched(false, change).0.unwrap();
        assert_eq!((found, parts.done, parts.skipped), (rows, parts.all, 1));
        assert!(scene.contents().contains_key(Path::new("_SUCCESS")));
    }
}

#[test]
fn a_run_whose_input_never_settles_fails() {
    let scene = Scene::new(false);
    let other = scene.clone();
    let add = move |step| {
        // By renaming, so that the run never reads a file that is changing.
        let new = other.0.path().join("new");
        fs::write(&new, format!("start,end\n{}", "rat,mat\n".repeat(step)))?;
        fs::rename(new, other.0.path().join("in/n=c/pairs.csv"))
    };
    let error = scene.run_watched(false, add).0.unwrap_err().to_string();
    assert!(error.contains("the job is not finished"), "{error}");
    assert!(!scene.contents().contains_key(Path::new("_SUCCESS")));
}

/// Notes each rename, by its target, and each sync.
struct LoggedDisk(Arc<Mutex<Vec<(&'static str, PathBuf)>>>);

impl Disk for LoggedDisk {
    fn create(&self, path: &Path) -> io::Result<File> {
        self.0.lock().unwrap().push(("create", path.into()));
        RealDisk.create(path)
    }

    fn sync(&self, paths: &[PathBuf]) -> Result<()> {
        self.0.lock().unwrap().extend(paths.iter().map(|path| ("sync", path.clone())));
        RealDisk.sync(paths)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.0.lock().unwrap().extend([("move", from.into()), ("name", to.into())]);
        RealDisk.rename(from, to)
    }
}

#[test]
fn each_step_is_on_the_disk_before_the_one_that_relies_on_it() {
    let (scene, log) = (Scene::new(false), Arc::default());
    let drafts = Arc::new(Drafts::on(LoggedDisk(Arc::clone(&log))));
    scene.run(FolderJob { drafts, ..scene.job(false) }).unwrap();
    let (log, out) = (log.lock().unwrap(), scene.0.path().join("out"));
    let place = |step, path: &Path| log.iter().position(|it| it.0 == step && it.1 == path).unwrap();
    let syncs = |path: &Path, from, to| log[from..to].contains(&("sync", path.into()));
    let (records, marker) = (out.join("_wordladder"), out.join("_SUCCESS"));
    let marked = place("create", &marker);
    for part in ["n=b/pairs.csv", "n=c/pairs.csv"] {
        let record = records.join(super::record::PartKey::of(part.as_ref()).stem() + ".record");
        let [record, result] = [record, out.join(part)].map(|path| place("name", &path));
        assert!(
            [&log[record - 1].1, &log[result - 1].1, &out].iter().all(|it| syncs(it, 0, record))
        );
        assert!(syncs(&records, record, result));
        assert!(syncs(&out.join(&part[..3]), result, marked) && syncs(&out, result, marked));
    }
    assert!(syncs(&out.join("n=a"), 0, marked));
    assert!(syncs(&marker, marked, log.len()) && syncs(&out, marked, log.len()));
}

#[test]
fn an_abandoned_job_has_no_temporary_files_and_makes_no_more() {
    let scene = Scene::new(false);
    let (job, records) = (scene.job(false), scene.0.path().join("out/_wordladder"));
    let (_, draft) = job.drafts.create(&records.join("_a"), &records).unwrap();
    job.drafts.abandon();
    assert!(!draft.path().exists());
    assert!(scene.run(job).is_err());
}

/// Notes the sizes of the files that it has made so far, whenever it makes another.
#[derive(Default)]
struct MeasuredDisk(Mutex<Vec<File>>, Arc<Mutex<Vec<Vec<u64>>>>);

impl Disk for MeasuredDisk {
    fn create(&self, path: &Path) -> io::Result<File> {
        let (file, mut files) = (RealDisk.create(path)?, self.0.lock().unwrap());
        self.1.lock().unwrap().push(files.iter().map(|it| it.metadata().unwrap().len()).collect());
        files.push(file.try_clone()?);
        Ok(file)
    }
}

#[test]
fn large_parts_are_written_side_by_side() {
    let scene = Scene(Arc::new(tempfile::tempdir().unwrap()));
    let rows = format!("cat,{}\n", "x".repeat(1000)).repeat(6000);
    for name in ["a", "b"] {
        scene.put(name, &rows);
    }
    let (disk, words) = (MeasuredDisk::default(), Dictionary::from_words(["mat"]).unwrap());
    let sizes = Arc::clone(&disk.1);
    let solver = Solver::builder().threads(4).memory(1 << 30).build(words).unwrap();
    let job = FolderJob { drafts: Arc::new(Drafts::on(disk)), ..scene.job(false) };
    assert_eq!(Batch::new(&solver).solve_folder(&job).unwrap().rows, 12_000);
    let first_when_the_second_began = sizes.lock().unwrap()[1][0];
    assert!(first_when_the_second_began < rows.len() as u64 / 2);
}
