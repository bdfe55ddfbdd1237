package io.orrery.launcher;

/** The build fills in the versions from the root pom. The compiler copies the constant, so a start reads nothing. */
final class Libraries {
    /** The packages of the libraries on the class path that bundles import, as in an Export-Package header. */
    static final String PACKAGES = """
            org.osgi.service.component;org.osgi.service.component.propertytypes;\
            org.osgi.service.component.runtime;org.osgi.service.component.runtime.dto;version=${osgi.component.version},\
            org.osgi.util.promise;version=${osgi.promise.version},\
            org.osgi.util.function;version=${osgi.function.version},\
            com.sun.jna;com.sun.jna.ptr;version=${jna.version},\
            com.google.protobuf;version=${protobuf.version},\
            com.fasterxml.jackson.core;com.fasterxml.jackson.core.io;version=${jackson.version},\
            org.apache.commons.configuration2;org.apache.commons.configuration2.ex;version=${commons.configuration.version}""";

    private Libraries() {}
}
