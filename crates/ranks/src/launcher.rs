//! Tells from the environment what has started this process.

/// Those that Open MPI, and MPICH or Slurm's PMI, give a number of ranks.
const COUNTS: [&str; 2] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"];

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Launch {
    /// Whether MPI can find the other processes.
    pub offers_mpi: bool,
    pub processes: usize,
}

impl Launch {
    pub fn find(variable: impl Fn(&str) -> Option<String>) -> Self {
        if variable("HADRIX_MPI").is_some_and(|value| value == "0") {
            return Self { offers_mpi: false, processes: 1 };
        }
        let count = |name: &&str| variable(name)?.parse().ok();
        Self {
            offers_mpi: COUNTS.iter().chain(&["PMIX_RANK"]).any(|name| variable(name).is_some()),
            // A batch script has SLURM_NTASKS too, but only what `srun` starts has this.
            processes: COUNTS.iter().chain(&["SLURM_STEP_NUM_TASKS"]).find_map(count).unwrap_or(1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(variables: &[(&str, &str)]) -> (bool, usize) {
        let found = Launch::find(|name| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned()));
        (found.offers_mpi, found.processes)
    }

    #[test]
    fn only_a_launcher_makes_a_job() {
        assert_eq!(launch(&[("SLURM_NTASKS", "8")]), (false, 1));
        assert_eq!(launch(&[("SLURM_STEP_NUM_TASKS", "8")]), (false, 8));
        assert_eq!(launch(&[("SLURM_STEP_NUM_TASKS", "8"), ("PMIX_RANK", "3")]), (true, 8));
        // Within an allocation, mpirun starts one helper on each machine with srun.
        assert_eq!(launch(&[("SLURM_STEP_NUM_TASKS", "2"), ("OMPI_COMM_WORLD_SIZE", "8")]), (true, 8));
        assert_eq!(launch(&[("HADRIX_MPI", "0"), ("PMI_SIZE", "8")]), (false, 1));
    }
}
