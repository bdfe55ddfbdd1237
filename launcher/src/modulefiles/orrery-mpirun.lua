-- For Lmod: puts Orrery's mpirun, mpiexec and orterun before those of any MPI, even one that is loaded later.
local prefix = myFileName():match("^(.*)/share/modulefiles/")
if not prefix or not isFile(pathJoin(prefix, "libexec/orrery")) then
    LmodError("cannot find Orrery from " .. myFileName() .. "; set prefix in that file")
end

whatis("Description: Orrery as mpirun, mpiexec and orterun")

depends_on("orrery/" .. myModuleVersion())
prepend_path{"PATH", pathJoin(prefix, "compat"), priority = 100}
