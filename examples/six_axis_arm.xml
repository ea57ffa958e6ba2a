<!-- A made-up six-axis arm, in the style of most MJCF files: position motors, a floor, a keyframe. -->
<mujoco model="six-axis">
  <default>
    <joint damping="1" armature="0.1" range="-175 175"/>
    <geom type="capsule" size="0.04" density="600"/>
    <position kp="2000" forcerange="-100 100"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="1 1 0.1"/>
    <body name="base">
      <geom type="cylinder" fromto="0 0 0 0 0 0.2" size="0.07"/>
      <body name="turret" pos="0 0 0.25">
        <joint name="waist" axis="0 0 1"/>
        <geom fromto="0 -0.03 0 0 0.03 0" size="0.06"/>
        <body name="upper_arm">
          <joint name="shoulder" axis="0 1 0" range="-110 110"/>
          <geom fromto="0 0 0 0 0 0.42"/>
          <body name="elbow" pos="0 0 0.42">
            <joint name="elbow" axis="0 1 0" range="-160 160"/>
            <geom fromto="0 0 0 0 0 0.2"/>
            <body name="forearm" pos="0 0 0.2">
              <joint name="forearm" axis="0 0 1"/>
              <geom fromto="0 0 0 0 0 0.22" size="0.033"/>
              <body name="wrist" pos="0 0 0.22">
                <joint name="wrist" axis="0 1 0" range="-130 130"/>
                <geom fromto="0 0 0 0 0 0.05" size="0.033"/>
                <body name="palm" pos="0 0 0.09">
                  <joint name="flange" axis="0 0 1"/>
                  <geom type="box" pos="0 0 0.02" size="0.02 0.06 0.02"/>
                  <site name="tcp" pos="0 0 0.085"/>
                  <body name="left" pos="0 0.005 0.068">
                    <joint name="left" type="slide" axis="0 1 0" range="0 0.04"/>
                    <geom type="box" size="0.01 0.005 0.028"/>
                  </body>
                  <body name="right" pos="0 -0.005 0.068">
                    <joint name="right" type="slide" axis="0 -1 0" range="0 0.04"/>
                    <geom type="box" size="0.01 0.005 0.028"/>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <equality>
    <joint joint1="left" joint2="right"/>
  </equality>
  <actuator>
    <position joint="waist"/>
    <position joint="shoulder"/>
    <position joint="elbow"/>
    <position joint="forearm"/>
    <position joint="wrist"/>
    <position joint="flange"/>
    <position joint="left" kp="200"/>
  </actuator>
  <keyframe>
    <key name="home" qpos="0 0.3 1.6 0 1.2 0 0.04 0.04"/>
  </keyframe>
</mujoco>
