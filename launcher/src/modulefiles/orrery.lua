-- For Lmod: module use PREFIX/share/modulefiles. In a copy elsewhere, set prefix to where Orrery is.
local prefix = myFileName():match("^(.*)/share/modulefiles/")
if not prefix or not isFile(pathJoin(prefix, "libexec/orrery")) then
    LmodError("cannot find Orrery from " .. myFileName() .. "; set prefix in that file")
end

whatis("Name: Orrery")
whatis("Version: " .. myModuleVersion())
whatis("Description: A parallel job launcher for MPICH, Intel MPI and Open MPI programs")
help("Run a job with: orrery run -n 2 ./app\nSee man orrery. The module orrery-mpirun adds mpirun and mpiexec.")

prepend_path("PATH", pathJoin(prefix, "bin"))
-- Without MANPATH, man looks beside PATH; setting it would hide the system's pages.
if os.getenv("MANPATH") then
    prepend_path("MANPATH", pathJoin(prefix, "share/man"))
end
